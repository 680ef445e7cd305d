// SPDX-License-Identifier: MIT OR Apache-2.0

//! Each field type in Rust: how it is stored, and what its accessor gives.

use proc_macro2::TokenStream;
use quote::quote;

use super::{docs, ident, primitive};
use crate::model::{Address, Enum, Field, FieldType, Int, Scalar};

/// The type that holds any value that a kernel may have for the enum.
pub(super) fn enum_wrapper(table: &Enum) -> TokenStream {
    match table.separator {
        Some(_) => quote!(::tp_record::Set),
        None => quote!(::tp_record::Open),
    }
}

pub(super) fn stored_scalar(scalar: &Scalar) -> TokenStream {
    match scalar {
        Scalar::Ordered(..) => {
            let name = ident(&scalar.to_string());
            quote!(::tp_record::#name)
        }
        _ => {
            let int = primitive(scalar.storage());
            quote!(#int)
        }
    }
}

/// A type for which any bytes are valid.
pub(super) fn stored(ty: &FieldType) -> TokenStream {
    let element = stored_scalar(&ty.element());
    match ty.array_len().map(|len| len as usize) {
        Some(len) => quote!([#element; #len]),
        None if ty.is_dynamic() => quote!(::tp_record::DataLoc),
        None => element,
    }
}

/// A fixed field's accessor goes on the record. A dynamic field's goes on its view, where the
/// field is the payload.
pub(super) fn accessor(field: &Field) -> TokenStream {
    let name = ident(&field.name);
    let (element, int) = (field.ty.element(), primitive(field.ty.element().storage()));
    let (ty, value) = match &field.ty {
        FieldType::Scalar(Scalar::Bool) => (quote!(bool), quote!(self.#name != 0)),
        FieldType::Scalar(Scalar::Ordered(..)) => (quote!(#int), quote!(self.#name.get())),
        FieldType::Scalar(Scalar::Enum(definition)) => {
            let wrapper = enum_wrapper(definition);
            let (known, unsigned) = (
                ident(&definition.name),
                primitive(definition.repr.unsigned()),
            );
            (
                quote!(#wrapper<#known>),
                quote!(#wrapper::from_bits(self.#name as #unsigned as u64)),
            )
        }
        FieldType::Scalar(_) => (quote!(#int), quote!(self.#name)),
        FieldType::Array(..) if element.storage().is_char() => (
            quote!(::tp_record::Text<'_>),
            quote!(::tp_record::Text::new(&self.#name)),
        ),
        FieldType::Array(_, len) => {
            let len = *len as usize;
            match element.storage() == Int::U8 {
                true => (quote!(&[u8; #len]), quote!(&self.#name)),
                false => (
                    quote!([#int; #len]),
                    quote!(self.#name.map(::tp_record::Element::host)),
                ),
            }
        }
        FieldType::Address(address) => {
            let kind = ident(address.rust());
            let from = matches!(address, Address::Ipv4 | Address::Ipv6).then(|| quote!(::from));
            (
                quote!(::tp_record::#kind),
                quote!(::tp_record::#kind #from(self.#name)),
            )
        }
        FieldType::String { .. } => (
            quote!(::tp_record::Text<'a>),
            quote!(::tp_record::Text::new(self.#name)),
        ),
        FieldType::Slice { .. } if element.storage() == Int::U8 => {
            (quote!(&'a [u8]), quote!(self.#name))
        }
        FieldType::Slice { .. } => {
            let element = stored_scalar(&element);
            (
                quote!(::tp_record::Slice<'a, #element>),
                quote!(::tp_record::Slice::new(self.#name)),
            )
        }
        FieldType::Bitmask { .. } | FieldType::CpuMask => (
            quote!(::tp_record::Bitmask<'a>),
            quote!(::tp_record::Bitmask::new(self.#name)),
        ),
        FieldType::DynSockAddr => (
            quote!(::tp_record::SockAddr),
            quote!(::tp_record::SockAddr::from_prefix(self.#name)),
        ),
    };
    let about = docs(
        &field.docs,
        format!("The field `{}`, in host order.", field.name),
    );
    quote! {
        #about
        #[inline]
        pub fn #name(&self) -> #ty {
            #value
        }
    }
}
