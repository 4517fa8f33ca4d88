// How much memory this process has resident, in MiB, or 0 if the system does not say.
#pragma once

double resident_mib(void);
// getrusage would include the peak of whatever program started this one.
double peak_resident_mib(void);
