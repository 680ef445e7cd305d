// SPDX-License-Identifier: MIT OR Apache-2.0

//! Calls: C helpers, the built-in constructors, and the macros `cfg!` and `c!`.

use syn::Expr;

use super::body::{Body, BYTE_ORDER_HELP};
use super::raw::RawC;
use super::scope::Item;
use super::value::{address_of, convert, int, Value};
use crate::diagnostic::{all, suggest, Checked, Located, Rule};
use crate::model::probe::{self, Op};
use crate::model::{Address, ByteOrder, Int, Scalar, Type, Width};
use crate::syntax::attrs::CFG_HELP;
use crate::syntax::name_of;

impl Body<'_> {
    pub fn call(&mut self, call: &syn::ExprCall) -> Checked<Value> {
        let arguments: Vec<&Expr> = call.args.iter().collect();
        if let [.., owner, function] = callee(call)[..] {
            return self.constructor(owner, function, &arguments, call);
        }
        match (&callee(call)[..], &arguments[..]) {
            ([name], [place]) if *name == "read_once" => return self.read_once(place),
            ([name], [pointer]) if *name == "Some" => return self.some(pointer),
            _ => {}
        }
        match self.helper_call(call)? {
            (expr, Some(ty)) => Ok(Value::load(&ty, vec![expr], false)),
            (_, None) => self.fail(
                Rule::Type,
                call,
                "this helper returns nothing",
                "declare what it returns, or call it as a statement",
            ),
        }
    }

    fn read_once(&mut self, place: &Expr) -> Checked<Value> {
        let mut value = self.typed_value(place)?;
        let is_one_load = !matches!(value.target(), Some(Type::Array(..) | Type::Address(_)));
        match &mut value.parts[..] {
            [read]
                if is_one_load
                    && matches!(read.op, Op::Member(_) | Op::Name(_) | Op::Deref | Op::Index) =>
            {
                *read = Op::Builtin("READ_ONCE").of([read.clone()])
            }
            _ => {
                return self.fail(
                    Rule::Type,
                    place,
                    "`READ_ONCE` cannot load this",
                    "give it a member or a variable that is a whole integer or a pointer",
                )
            }
        }
        Ok(value)
    }

    /// For the other branch of a pointer that may be NULL.
    fn some(&mut self, pointer: &Expr) -> Checked<Value> {
        let value = self.typed_value(pointer)?;
        let inner = if matches!(value.ty, Type::Ref { .. }) {
            value
        } else {
            self.expect(value, &Type::CStr, pointer)?
        };
        Ok(Value::new(Type::Option(Box::new(inner.ty)), inner.parts))
    }

    /// The call, and the type that it returns.
    pub fn helper_call(&mut self, call: &syn::ExprCall) -> Checked<(probe::Expr, Option<Type>)> {
        let name = match callee(call)[..] {
            [name] => name_of(name),
            _ => {
                return self.fail(
                    Rule::Syntax,
                    &*call.func,
                    "expected the name of a helper",
                    "declare it in `unsafe extern \"C\"`",
                )
            }
        };
        let Some(Item::Helper(helper)) = self.scope.items.get(&name) else {
            self.scope.unless_broken(&name)?;
            let remedy = "a probe calls only C that neither sleeps nor locks; declare it in \
                          `unsafe extern \"C\"`, with a `# Safety` section";
            let help = suggest(&name, self.scope.items.keys().map(String::as_str), remedy);
            return self.fail(
                Rule::UnknownName,
                &*call.func,
                format!("there is no helper `{name}`"),
                help,
            );
        };
        if !helper.safe || self.in_format() {
            self.require_unsafe(format!("calling `{name}`"), call)?;
        }
        self.argument_count(&name, helper.params.len(), call.args.len(), call)?;
        let arguments = all(call
            .args
            .iter()
            .zip(&helper.params)
            .map(|(argument, (_, ty))| self.value_of(argument, ty)))?;
        let parts: Vec<_> = arguments
            .into_iter()
            .flat_map(|argument| argument.parts)
            .collect();
        Ok((
            Op::Call(helper.name.clone()).of(parts),
            helper.returns.clone(),
        ))
    }

    pub fn argument_count(
        &self,
        name: &str,
        wanted: usize,
        given: usize,
        at: impl Located,
    ) -> Checked<()> {
        if wanted == given {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        self.fail(
            Rule::Type,
            at,
            format!("`{name}` takes {wanted} argument{plural}, not {given}"),
            "pass what it takes",
        )
    }

    fn constructor(
        &mut self,
        owner: &syn::Ident,
        function: &syn::Ident,
        arguments: &[&Expr],
        call: &syn::ExprCall,
    ) -> Checked<Value> {
        let function_name = name_of(function);
        match (name_of(owner).as_str(), function_name.as_str(), arguments) {
            ("slice", "from_raw_parts", [pointer, len]) => return self.raw_slice(pointer, len),
            ("DynSockAddr", "from", [bytes]) if !self.in_format() => {
                let bytes = self.value_of(bytes, &Type::Slice(Scalar::Int(Int::U8)))?;
                let start = match bytes.expr() {
                    mut cast if matches!(cast.op, Op::PointerCast(_)) => cast.operands.remove(0),
                    start => start,
                };
                let start = Op::PointerCast("const void *".into()).of([start]);
                return Ok(Value::new(
                    Type::DynSockAddr,
                    [start, bytes.parts[1].clone()],
                ));
            }
            ("CStr", "from_ptr", [pointer]) => {
                self.require_unsafe("reading a string through a raw pointer", call)?;
                let ty = Type::Raw {
                    target: Box::new(Type::Scalar(Scalar::Int(Int::CHAR))),
                    mutable: false,
                };
                return Ok(Value::load(
                    &Type::CStr,
                    self.value_of(pointer, &ty)?.parts,
                    false,
                ));
            }
            _ => {}
        }
        let ty = self.scope.type_named(owner)?;
        match (&ty, function_name.as_str(), arguments) {
            (Type::Scalar(Scalar::Enum(flags)), "empty", []) if flags.separator.is_some() => {
                Ok(Value::new(ty.clone(), [int(0, flags.repr)]))
            }
            (
                Type::Scalar(scalar @ (Scalar::Ordered(..) | Scalar::Enum(_) | Scalar::Errno)),
                "from_raw",
                [raw],
            ) => {
                let storage = Scalar::Int(scalar.storage());
                let raw = self.value_of(raw, &Type::Scalar(storage.clone()))?;
                Ok(Value::scalar(
                    scalar.clone(),
                    convert(raw.expr(), &storage, scalar),
                ))
            }
            (Type::Scalar(scalar @ Scalar::Ordered(order, width)), "new", [host]) => {
                let host = self.value_of(host, &Type::Scalar(Scalar::Int(scalar.storage())))?;
                Ok(Value::scalar(
                    scalar.clone(),
                    Op::FromHost(*order, *width).of(host.parts),
                ))
            }
            (Type::Address(address), "from", [bytes]) if !self.in_format() => {
                self.address(*address, bytes)
            }
            (_, "from_be" | "from_le", _) => self.fail(
                Rule::ByteOrder,
                call,
                "byte order is part of a value's type",
                format!("declare it `Be16` to `Le64`; {BYTE_ORDER_HELP}"),
            ),
            _ => self.fail(
                Rule::UnknownName,
                call,
                format!("there is no `{ty}::{function_name}` with these arguments here"),
                "there are `Be32::new`, `Be32::from_raw`, `Enum::from_raw`, `Flags::empty` and, \
                 in a probe, `Ipv4Addr::from` and its kin",
            ),
        }
    }

    fn raw_slice(&mut self, pointer: &Expr, len: &Expr) -> Checked<Value> {
        self.require_unsafe("making a slice of a raw pointer", pointer)?;
        let (start, count) = (self.typed_value(pointer), self.value(len));
        let start = start?;
        let (Type::Raw { target, .. } | Type::Ref { target, .. }) = &start.ty else {
            return self.cannot_follow(&start, pointer);
        };
        let element = self.scope.element((**target).clone(), pointer)?;
        Ok(Value::new(
            Type::Slice(element),
            [start.expr(), self.as_length(count?, len)?],
        ))
    }

    /// An address over bytes that are already in memory.
    fn address(&mut self, address: Address, bytes: &Expr) -> Checked<Value> {
        let value = self.typed_value(bytes)?;
        let in_memory = matches!(
            value.parts[0].op,
            Op::Name(_) | Op::Member(_) | Op::Local(_) | Op::Deref | Op::Index
        );
        let pointer = match value.as_scalar() {
            Some(Scalar::Ordered(ByteOrder::Big, Width::W32))
                if address == Address::Ipv4 && in_memory =>
            {
                address_of(value.expr())
            }
            _ => {
                let array =
                    Type::Array(Box::new(Type::Scalar(Scalar::Int(Int::U8))), address.size());
                self.expect(value, &array.by_ref(false), bytes)?.expr()
            }
        };
        Ok(Value::new(Type::Address(address).by_ref(false), [pointer]))
    }

    pub fn macro_value(&mut self, call: &syn::Macro) -> Checked<Value> {
        if call.path.is_ident("cfg") {
            let cfg = self.scope.report.parsed(call.parse_body(), CFG_HELP)?;
            return Ok(Value::bool(Op::Enabled(cfg).of([])));
        }
        match self.raw_c(call)? {
            (code, Some(ty)) => Ok(Value::load(&ty, vec![code], false)),
            (_, None) => self.fail(
                Rule::Type,
                call,
                "this raw C has no type",
                "write `c!(u32, \"…\")`",
            ),
        }
    }

    pub fn raw_c(&self, call: &syn::Macro) -> Checked<(probe::Expr, Option<Type>)> {
        if !call.path.is_ident("c") {
            return self.fail(
                Rule::Syntax,
                &call.path,
                "a probe cannot use this macro",
                "there are only `cfg!` and `c!`",
            );
        }
        self.require_unsafe("raw C", call)?;
        let raw: RawC = self.scope.report.parsed(
            call.parse_body(),
            "write `c!(Type, \"expression\")` or `c!(\"statement;\")`",
        )?;
        let ty = raw
            .ty
            .map(|ty| self.scope.resolve_object(&ty))
            .transpose()?;
        Ok((Op::Raw(raw.code.value()).of([]), ty))
    }
}

/// The names in the path that is called.
pub(super) fn callee(call: &syn::ExprCall) -> Vec<&syn::Ident> {
    match &*call.func {
        Expr::Path(path) => path
            .path
            .segments
            .iter()
            .map(|segment| &segment.ident)
            .collect(),
        _ => Vec::new(),
    }
}
