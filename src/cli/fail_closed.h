/* Most hosts run the call when its hook crashes or takes too long, so the hook does neither. */
#pragma once

/* From now on a fatal signal, or the end of `seconds`, exits with the status that blocks a call. */
void fail_closed_start(unsigned seconds);

/* Moves the deadline later. */
void fail_closed_extend(unsigned seconds);
