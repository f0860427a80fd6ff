package batch

import (
	"strings"
)

// ReportFolder holds the outputs that only the report's page uses. Their suffixes start with a slash.
const ReportFolder = "report-files"

// OutputName returns where an input's output lies in the output folder.
func OutputName(input, suffix string) string {
	if rest, ok := strings.CutPrefix(suffix, "/"); ok {
		return ReportFolder + "/" + digest([]byte(input)) + rest
	}
	return input + suffix
}

// onlyForThePage reports whether an output is of no use once the report has stopped showing it.
// Format 1 kept those beside the others.
func (o output) onlyForThePage() bool {
	return strings.HasPrefix(o.Suffix, "/") || strings.Contains(o.Suffix, ".report-")
}

func (o output) hasEnding(ending string) bool {
	return strings.HasSuffix(o.Suffix, ending) && !o.onlyForThePage()
}

// isForThePage reports whether a name in an output folder is that of such an output.
func isForThePage(name string) bool {
	rest, inside := strings.CutPrefix(name, ReportFolder+"/")
	start, _, _ := strings.Cut(rest, ".")
	return inside && len(start) == len(digest(nil)) && strings.Trim(start, "0123456789abcdef") == ""
}
