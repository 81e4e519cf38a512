package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// maxColumns bounds the different keys of a file of JSON objects.
const maxColumns = 1000

// flatten gives an object's values as cells. Nested names are joined by dots.
func flatten(into map[string]string, name string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			flatten(into, strings.TrimPrefix(name+"."+key, "."), value[key])
		}
	case []any:
		parts := map[string][]string{}
		for _, element := range value {
			one := map[string]string{}
			flatten(one, name, element)
			for key, cell := range one {
				parts[key] = append(parts[key], cell)
			}
		}
		for key, cells := range parts {
			into[key] = strings.Join(cells, several)
		}
	default:
		into[name] = fmt.Sprint(value)
	}
}

func parseObject(data []byte) (map[string]string, error) {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&object)
	cells := map[string]string{}
	flatten(cells, "", object)
	return cells, err
}

// parseJSON reads JSON Lines, an array of objects, or COCO.
func parseJSON(text string, o *Options) (*table, error) {
	rows, columns := []record{{}}, map[string]int{}
	line, counted := 1, 0
	lineAt := func(offset int64) int {
		end := max(counted, min(int(offset), len(text)))
		line, counted = line+strings.Count(text[counted:end], "\n"), end
		return line
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		_, _ = decoder.Token()
	}
	for decoder.More() {
		var object map[string]any
		start := decoder.InputOffset()
		if err := decoder.Decode(&object); err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("line %d is not a JSON object: %w", lineAt(start), err)
		}
		objects := []map[string]any{object}
		if images, ok := object["images"].([]any); ok && len(rows) == 1 && !decoder.More() {
			objects = fromCOCO(images, object)
		}
		for _, object := range objects {
			cells := map[string]string{}
			flatten(cells, "", object)
			row := record{line: lineAt(start)}
			for _, name := range slices.Sorted(maps.Keys(cells)) {
				if _, known := columns[name]; !known {
					columns[name] = len(columns)
					rows[0].cells = append(rows[0].cells, name)
				}
				if len(columns) > maxColumns {
					return nil, fmt.Errorf("it has more than %d different keys, which is the limit", maxColumns)
				}
				row.cells = append(row.cells, make([]string, max(0, columns[name]+1-len(row.cells)))...)
				row.cells[columns[name]] = cells[name]
			}
			rows = append(rows, row)
		}
	}
	return findHeader(rows, o)
}

// fromCOCO makes an object of each image, with its captions and its categories as tags.
func fromCOCO(images []any, file map[string]any) (objects []map[string]any) {
	each := func(list any, visit func(map[string]any)) {
		elements, _ := list.([]any)
		for _, element := range elements {
			if object, ok := element.(map[string]any); ok {
				visit(object)
			}
		}
	}
	categories := map[string]any{}
	byID := map[string]map[string]any{}
	each(file["categories"], func(c map[string]any) { categories[fmt.Sprint(c["id"])] = c["name"] })
	each(images, func(image map[string]any) {
		if _, named := image["date"]; !named {
			image["date"] = image["date_captured"]
		}
		for _, key := range []string{"date_captured", "width", "height"} {
			delete(image, key)
		}
		byID[fmt.Sprint(image["id"])], objects = image, append(objects, image)
	})
	each(file["annotations"], func(a map[string]any) {
		image := byID[fmt.Sprint(a["image_id"])]
		for key, value := range map[string]any{"caption": a["caption"], "tags": categories[fmt.Sprint(a["category_id"])]} {
			if list, _ := image[key].([]any); image != nil && value != nil {
				image[key] = append(list, value)
			}
		}
	})
	return objects
}
