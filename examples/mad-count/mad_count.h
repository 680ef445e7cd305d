/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* What the BPF programs and their loader share: the one value of the map "state". */
#pragma once

enum step { WRITTEN, RECEIVED, TIMED_OUT, STEPS };

struct state {
	__u8 wanted[256];
	__u64 counts[256][STEPS];
	__u64 others;
	__u64 sends;
};
