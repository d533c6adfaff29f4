// Whether a build's own objects have the directives in force. A compile
// database cannot tell, since CMake leaves launchers out of it.
#ifndef REGOPT_SURVEY_OBJECTS_H
#define REGOPT_SURVEY_OBJECTS_H

#include "Survey/Measure.h"

namespace regopt {

/// Adds to Result each of the job's objects that holds the very code that the
/// source gives without its directives, where they change that code. Shipped is
/// the whole of the job's build from Rewritten.
void findUnrewrittenObjects(const Job &J, const CodeTarget &Target,
                            const FileContents &Rewritten, const Build &Shipped,
                            Builder &Plain, Measurement &Result);

} // namespace regopt

#endif
