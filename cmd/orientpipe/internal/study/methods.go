package study

import (
	"fmt"
	"slices"
	"strings"
)

// The works that a methods paragraph may cite.
const (
	felsberg = "Felsberg M, Öfjäll K, Lenz R (2015). Unbiased decoding of biologically motivated visual feature descriptors. Frontiers in Robotics and AI 2:20."
	welch    = "Welch BL (1947). The generalization of “Student's” problem when several different population variances are involved. Biometrika 34:28–35."
	holm     = "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6:65–70."
)

// Methods is a paragraph that says how results were made.
type Methods struct{ sentences []string }

// Say adds a sentence if it applies.
func (m *Methods) Say(applies bool, format string, args ...any) {
	if applies {
		m.sentences = append(m.sentences, fmt.Sprintf(format, args...))
	}
}

// Finish tells how any groups were compared, starting with how an image got one value. It returns the paragraph and its references.
func (m *Methods) Finish(a *Analysis, averaging string) string {
	say, references := m.Say, []string{felsberg}
	if len(a.Comparisons) > 0 {
		references = append(references, welch)
		say(true, "%s", averaging)
		replicated := slices.ContainsFunc(a.Samples, func(s Sample) bool { return s.Replicated })
		say(replicated, "The unit of analysis was the replicate, taken as the mean of its %ss.", a.study.noun())
		say(replicated && slices.ContainsFunc(a.Samples, func(s Sample) bool { return !s.Replicated && s.Units != nil }), "In groups without replicates it was the %s.", a.study.noun())
		say(!replicated, "The unit of analysis was the %s.", a.study.noun())
		say(len(a.Strata) > 1, "Each channel and time was compared separately.")
		say(true, "Groups were compared by two-sided Welch's t-tests (Welch, 1947), and their directions by a permutation test.")
		if say(len(a.Comparisons) > 1, "The p-values of each measure were adjusted for its %d comparisons (Holm, 1979).", len(a.Comparisons)); len(a.Comparisons) > 1 {
			references = append(references, holm)
		}
		say(true, "Intervals are 95%% confidence intervals.")
	}
	return strings.Join(m.sentences, " ") + "\n\n" + strings.Join(references, "\n")
}
