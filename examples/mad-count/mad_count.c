// SPDX-License-Identifier: MIT OR Apache-2.0
/* mad_count CLASS... -- COMMAND...: counts the MADs of those classes while the command runs. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bpf/libbpf.h>

#include "mad_count.h"

static struct state state;

static int run(char **command)
{
	int status;
	pid_t child = fork();

	if (child == 0) {
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(2, "cannot run %s", command[0]);
	return status != 0;
}

static void report(void)
{
	for (int class = 0; class < 256; class++) {
		const __u64 *counts = state.counts[class];

		if (state.wanted[class])
			printf("class 0x%02x: written %llu, received %llu, timed out %llu\n", class,
			       counts[WRITTEN], counts[RECEIVED], counts[TIMED_OUT]);
	}
	printf("of other classes: %llu\nsends posted: %llu\n", state.others, state.sends);
}

int main(int argc, char **argv)
{
	struct bpf_program *program;
	struct bpf_object *object;
	struct bpf_map *map;
	__u32 key = 0;
	int status;

	for (argv++; *argv && strcmp(*argv, "--"); argv++) {
		char *end;
		unsigned long class = strtoul(*argv, &end, 0);

		if (*end || class > 255)
			errx(2, "%s is not a management class", *argv);
		state.wanted[class] = 1;
	}
	if (!argv[0] || !argv[1])
		errx(2, "usage: mad_count CLASS... -- COMMAND...");

	object = bpf_object__open("mad_count.bpf.o");
	if (!object || bpf_object__load(object))
		err(2, "cannot load mad_count.bpf.o");
	map = bpf_object__find_map_by_name(object, "state");
	if (bpf_map__update_elem(map, &key, sizeof(key), &state, sizeof(state), 0))
		err(2, "cannot write the map");
	bpf_object__for_each_program(program, object)
		if (!bpf_program__attach(program))
			err(2, "cannot attach %s", bpf_program__section_name(program));

	status = run(argv + 1);
	if (bpf_map__lookup_elem(map, &key, sizeof(key), &state, sizeof(state), 0))
		err(2, "cannot read the map");
	report();
	return status;
}
