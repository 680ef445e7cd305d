// SPDX-License-Identifier: MIT OR Apache-2.0
/*
 * peer fields|text|print ROUNDS, in a capture: libtraceevent over its pages, with every handle looked
 * up beforehand. The first two print nanoseconds and a checksum, and the last prints the records.
 */
#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <traceevent/event-parse.h>
#include <traceevent/kbuffer.h>

enum { PAGE = 4096 };

static struct tep_event *events[1 << 16];
static struct tep_format_field **fields[1 << 16];
static struct tep_handle *tep;
static struct trace_seq text;
static unsigned long long sum;

static char *slurp(const char *path, size_t *size)
{
	FILE *file = fopen(path, "r");
	char *bytes;

	if (!file || fseek(file, 0, SEEK_END))
		err(1, "%s", path);
	*size = ftell(file);
	bytes = malloc(*size);
	rewind(file);
	if (fread(bytes, 1, *size, file) != *size)
		err(1, "%s", path);
	return bytes;
}

static void load_formats(void)
{
	glob_t found;
	size_t size;

	tep = tep_alloc();
	tep_set_long_size(tep, 8);
	glob("events/*/*/format", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *format = slurp(found.gl_pathv[i], &size);
		struct tep_event *event;

		if (tep_parse_format(tep, &event, format, size, "rdma") || event->flags & TEP_EVENT_FL_FAILED)
			errx(1, "cannot parse %s", found.gl_pathv[i]);
		events[event->id] = event;
		fields[event->id] = tep_event_fields(event);
	}
}

static void read_fields(struct tep_record *record)
{
	unsigned long long value;

	for (struct tep_format_field **at = fields[tep_data_type(tep, record)]; *at; at++) {
		if ((*at)->flags & TEP_FIELD_IS_ARRAY && !((*at)->flags & TEP_FIELD_IS_DYNAMIC)) {
			for (int word = 0; word + 4 <= (*at)->size; word += 4)
				sum += *(unsigned int *)(record->data + (*at)->offset + word);
		} else {
			tep_read_number_field(*at, record->data, &value);
			sum += value;
		}
	}
}

static void make_text(struct tep_record *record)
{
	trace_seq_reset(&text);
	tep_print_event(tep, &text, record, "%s", TEP_PRINT_INFO);
	sum += text.len + text.buffer[text.len - 1];
}

static void print_line(struct tep_record *record)
{
	trace_seq_reset(&text);
	tep_print_event(tep, &text, record, "%16s-%-7d [%03d] %s %6.1000d: %s: %s\n", TEP_PRINT_COMM,
			TEP_PRINT_PID, TEP_PRINT_CPU, TEP_PRINT_LATENCY, TEP_PRINT_TIME,
			TEP_PRINT_NAME, TEP_PRINT_INFO);
	fwrite(text.buffer, 1, text.len, stdout);
}

static inline void walk(char *pages, size_t size, void (*use)(struct tep_record *))
{
	struct kbuffer *kbuffer = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE);
	struct tep_record record = {};

	for (size_t at = 0; at < size; at += PAGE) {
		kbuffer_load_subbuffer(kbuffer, pages + at);
		for (record.data = kbuffer_read_event(kbuffer, &record.ts); record.data;
		     record.data = kbuffer_next_event(kbuffer, &record.ts)) {
			record.size = kbuffer_event_size(kbuffer);
			use(&record);
		}
	}
	kbuffer_free(kbuffer);
}

int main(int argc, char **argv)
{
	struct timespec start, end;
	size_t size;
	char *pages;

	load_formats();
	trace_seq_init(&text);
	pages = slurp("per_cpu/cpu0/trace_pipe_raw", &size);
	if (!strcmp(argv[1], "print")) {
		walk(pages, size, print_line);
		return 0;
	}
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int round = atoi(argv[2]); round > 0; round--)
		walk(pages, size, strcmp(argv[1], "text") ? read_fields : make_text);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld %llu\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec, sum);
	return 0;
}
