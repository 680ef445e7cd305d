# SPDX-License-Identifier: MIT OR Apache-2.0
TPGEN ?= tpgen
CLANG ?= clang
CFLAGS := -O2 -Wall -Werror
LDLIBS := -lbpf

all: mad_count mad_count.bpf.o

ib_umad.bpf.h:
	$(TPGEN) gen @rdma --bpf --out .

mad_count.bpf.o: mad_count.bpf.c mad_count.h ib_umad.bpf.h
	$(CLANG) $(CFLAGS) -g -target bpf -I/usr/include/$(shell $(CC) -dumpmachine) -c $< -o $@

mad_count: mad_count.c mad_count.h
	$(CC) $(CFLAGS) $< $(LDLIBS) -o $@
