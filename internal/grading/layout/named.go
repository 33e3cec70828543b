package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Names lists the layouts that a rubric, or --layout, may name.
func Names() []string {
	return []string{"starter", "mit-2017", "mit-2018", "mit-2020", "mit-2021", "mit-2022", "mit-2023", "mit-2024", "mit-2025", "mit-2026"}
}

// CheckName accepts one of [Names], or "" for a layout that is to be read from the code.
func CheckName(name string) error {
	if name != "" && !slices.Contains(Names(), name) {
		return fmt.Errorf("there is no layout %q; the layouts are %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// named returns the layout of one of [Names]. The year decides the stages and
// the rules. The code decides only what that year's tester left to the student.
func (p *Project) named(name string) Layout {
	year, err := strconv.Atoi(strings.TrimPrefix(name, "mit-"))
	switch {
	case err != nil:
		return StarterLayout()
	case year >= 2025:
		return p.modernLayout(year)
	}
	layout := p.classicLayout(year)
	layout.Name, layout.Years, layout.Single = fmt.Sprint("MIT ", year), []int{year}, year == 2024
	return layout
}
