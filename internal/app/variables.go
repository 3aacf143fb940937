package app

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
)

// foreignVariables matches the HONGYAN_* variables, without the prefix, that are not settings of a node: those of other
// commands, of the tests and their tools, and those that Kubernetes sets for a service whose name begins with hongyan.
var foreignVariables = regexp.MustCompile(`^(API_KEY|SERVER|NEW_SECRET_KEY|FAILPOINT|TOOLS|TEST(_.*)?|(.*_)?(SERVICE_HOST|PORT(_.*)?))$`)

func settingNames() (names []string) {
	known := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(known)
	known.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

func variableName(setting string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(setting, "-", "_"))
}

// IgnoredVariables names the HONGYAN_* variables that are set, and that nothing is known to read.
func IgnoredVariables() (ignored []string) {
	settings := settingNames()
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		rest, ours := strings.CutPrefix(name, variablePrefix)
		if ours && value != "" && !slices.Contains(settings, flagName(rest)) && !foreignVariables.MatchString(rest) {
			ignored = append(ignored, name)
		}
	}
	slices.Sort(ignored)
	return ignored
}

// refuseMistypedVariables refuses only a name that is close to that of a setting, since an operator's scripts may use the prefix too.
func refuseMistypedVariables() error {
	settings := settingNames()
	for _, name := range IgnoredVariables() {
		written := flagName(strings.TrimPrefix(name, variablePrefix))
		distance := func(setting string) int {
			return min(editDistance(written, setting), editDistance(written, setting+"-url"))
		}
		nearest := slices.MinFunc(settings, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) <= 1+len(nearest)/7 {
			return fmt.Errorf("%s is not a setting; did you mean %s? There are %s",
				name, variableName(nearest), strings.Join(xslices.Map(settings, variableName), ", "))
		}
	}
	return nil
}

// editDistance counts the letters that must be added, dropped, changed or swapped with a neighbour to make a into b.
func editDistance(a, b string) int {
	costs := make([][]int, len(a)+1)
	for i := range costs {
		costs[i] = make([]int, len(b)+1)
		for j := range costs[i] {
			switch {
			case i == 0 || j == 0:
				costs[i][j] = i + j
			case a[i-1] == b[j-1]:
				costs[i][j] = costs[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				costs[i][j] = 1 + min(costs[i-2][j-2], costs[i-1][j], costs[i][j-1])
			default:
				costs[i][j] = 1 + min(costs[i-1][j-1], costs[i-1][j], costs[i][j-1])
			}
		}
	}
	return costs[len(a)][len(b)]
}
