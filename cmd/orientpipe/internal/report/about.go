package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// About says how the results were made.
type About struct {
	Version string
	// Command repeats the run. It is shown as it is, so quote it for the shell first.
	Command  string
	Settings []Fact
}

// ListSettings lists a struct of settings by their JSON names, in alphabetical order.
// Nested structs are flattened, and empty settings left out.
func ListSettings(settings any) ([]Fact, error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return nil, fmt.Errorf("settings must be a struct: %w", err)
	}
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if nested, err := ListSettings(fields[name]); err == nil {
			facts = append(facts, nested...)
		} else if text := settingText(fields[name]); text != "" {
			facts = append(facts, Fact{name, text})
		}
	}
	return facts, nil
}

// settingText shows a JSON value without quotes or brackets.
func settingText(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil {
		return string(value)
	}
	for i, item := range list {
		if i > 0 {
			text += ", "
		}
		text += settingText(item)
	}
	return text
}
