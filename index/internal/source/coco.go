package source

import (
	"fmt"
	"slices"
	"strings"
)

// cocoRows makes a row of each image of a COCO file, with its captions, and its categories as tags.
func (j *jsonTable) cocoRows(document object) []object {
	images := objectsIn(document["images"])
	_, annotated := document["annotations"]
	hasCOCOName := func(image object) bool { return image["file_name"] != nil }
	if len(images) == 0 || !annotated && !slices.ContainsFunc(images, hasCOCOName) {
		return nil
	}
	categories := map[string]any{}
	for _, category := range objectsIn(document["categories"]) {
		categories[cocoID(category["id"])] = category["name"]
	}
	byID := map[string]object{}
	for _, image := range images {
		if image["date"] == nil {
			image["date"] = image["date_captured"]
		}
		for _, key := range []string{"date_captured", "width", "height"} {
			delete(image, key)
		}
		byID[cocoID(image["id"])] = image
	}
	orphans := 0
	for _, annotation := range objectsIn(document["annotations"]) {
		image := byID[cocoID(annotation["image_id"])]
		if image == nil {
			orphans++
			continue
		}
		appendTo(image, "caption", annotation["caption"])
		// A panoptic annotation has a category for each of its segments.
		for _, part := range append(objectsIn(annotation["segments_info"]), annotation) {
			appendTo(image, "tags", categories[cocoID(part["category_id"])])
		}
	}
	if orphans > 0 {
		j.warnf("%d of its annotations have an image_id that no image has, and are not read", orphans)
	}
	for _, key := range []string{"images", "annotations", "categories", "licenses"} {
		delete(document, key)
	}
	for key, value := range document {
		if objectsIn(value) != nil {
			j.unread[key] = true
		}
	}
	return images
}

// cocoID spells an id. One that has been through a column of floats is 12.0 for 12.
func cocoID(id any) string { return strings.TrimSuffix(fmt.Sprint(id), ".0") }

// appendTo adds a value to those that an object has under a key.
func appendTo(o object, key string, value any) {
	if value == nil {
		return
	}
	list, isList := o[key].([]any)
	if !isList && o[key] != nil {
		list = []any{o[key]}
	}
	o[key] = append(list, value)
}
