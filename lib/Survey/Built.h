// Figures from what a build has left, with no source.
#ifndef REGOPT_SURVEY_BUILT_H
#define REGOPT_SURVEY_BUILT_H

#include "Survey/Survey.h"

namespace regopt {

/// A measurement for each of Input.Built. Relocatable code is linked across all
/// of them. Adds the toolkits that made them to Toolkits.
std::vector<Measurement> measureBuilt(const SurveyInput &Input,
                                      const MeasureOptions &Options,
                                      std::set<std::string> &Toolkits);

} // namespace regopt

#endif
