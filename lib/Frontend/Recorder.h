// Fills a Recording while the preprocessor runs, and puts each directive into
// the token stream, so that the parser places it and evaluates its numbers.
#ifndef REGOPT_FRONTEND_RECORDER_H
#define REGOPT_FRONTEND_RECORDER_H

#include "Analysis/Recording.h"

namespace regopt {

/// Out must outlive the preprocessor's work.
void recordInto(Recording &Out, clang::Preprocessor &PP);

} // namespace regopt

#endif
