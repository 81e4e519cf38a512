package source

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An annotation says what is where in a picture. Only the what is kept, as tags.

// classField holds the numbers of classes that have no known names.
const classField = "cls"

// yoloClasses returns the classes of a YOLO label file, or nil for any other text. Each
// line has a class's number and a box, an outline or key points, and perhaps a confidence.
func yoloClasses(text string) (classes []string) {
	const (
		fewestNumbers = 5
		// Coordinates are scaled to 1, and a key point's visibility is 0, 1 or 2.
		largestScaled = 2
	)
	hasFraction := false
	isScaled := true
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 0 && len(words) < fewestNumbers {
			return nil
		}
		for i, word := range words {
			number, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64)
			isWhole := number == math.Trunc(number)
			if err != nil || i == 0 && (!isWhole || number < 0) {
				return nil
			}
			if i == 0 {
				classes = append(classes, strconv.FormatFloat(number, 'f', 0, 64))
				continue
			}
			hasFraction = hasFraction || !isWhole
			isScaled = isScaled && number <= largestScaled
		}
	}
	if !hasFraction && !isScaled { // a row of years, say
		return nil
	}
	return distinct(classes)
}

// parseVOC reads the XML of Pascal VOC, and of the LabelMe web tool. Other XML says nothing.
func parseVOC(text string) (row Row, isVOC bool, err error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false // converters paste in paths that hold "&"
	// Whatever encoding it declares, it is text already.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	var root xml.StartElement
	for root.Name.Local == "" {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		root, _ = token.(xml.StartElement)
	}
	if !strings.EqualFold(root.Name.Local, "annotation") {
		return row, false, nil
	}
	var annotation struct {
		Objects []struct {
			Name    string `xml:"name"`
			Deleted string `xml:"deleted"`
		} `xml:"object"`
	}
	if err = decoder.DecodeElement(&annotation, &root); err != nil {
		err = fmt.Errorf("the XML is broken or cut short: %w", err)
	}
	var tags []string
	for _, o := range annotation.Objects {
		if tidy(o.Deleted) != "1" {
			tags = append(tags, tidy(o.Name))
		}
	}
	row.setTags(tags)
	return row, true, err
}

// notClasses are the labels that LabelMe reserves for parts to pass over.
var notClasses = []string{"__ignore__", "_background_"}

// labelMeRow reduces a LabelMe file to the labels of its shapes and the flags that are set.
// It returns nil for any other object.
func labelMeRow(o object) object {
	_, hasShapes := o["shapes"].([]any)
	_, hasPath := o["imagePath"]
	_, hasData := o["imageData"]
	if !hasShapes || !hasPath && !hasData {
		return nil
	}
	var labels []string
	for _, shape := range objectsIn(o["shapes"]) {
		if shape["label"] != nil {
			labels = append(labels, fmt.Sprint(shape["label"]))
		}
	}
	flags, _ := o["flags"].(object)
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		if isSet, _ := flags[flag].(bool); isSet {
			labels = append(labels, flag)
		}
	}
	labels = slices.DeleteFunc(distinct(labels), func(label string) bool { return slices.Contains(notClasses, label) })
	if len(labels) == 0 {
		return object{}
	}
	// The last separator keeps a lone label with a comma in one piece.
	return object{"tags": strings.Join(labels, several) + several}
}

// parseAnnotation reads a file from a folder of labels. Such a file is never a caption
// or a row, so one in an unknown format says nothing.
func parseAnnotation(name string, data []byte, o *Options) (Row, error) {
	text, _ := decodeText(data, o.Encoding) // parseSidecar reports it
	isKnown := false
	switch strings.ToLower(path.Ext(name)) {
	case ".txt":
		isKnown = yoloClasses(text) != nil
	case ".json":
		isKnown = strings.Contains(text, `"shapes"`) && strings.Contains(text, `"imagePath"`)
	case ".xml":
		isKnown = true
	}
	if !isKnown {
		return Row{}, nil
	}
	return parseSidecar(name, data, o)
}

// imageData starts the copy of the picture that LabelMe puts in its file, in base64.
var imageData = regexp.MustCompile(`"imageData"\s*:\s*"`)

// readSidecar reads a sidecar of some size without any copy of its picture, which alone may be over the limit.
func readSidecar(name string, size int64, in io.Reader) ([]byte, error) {
	isJSON := strings.EqualFold(path.Ext(name), ".json")
	if size > MaxFileBytes || size > maxSidecarBytes && !isJSON {
		return nil, tooLarge(size, maxSidecarBytes)
	}
	data, err := io.ReadAll(io.LimitReader(in, maxSidecarBytes+1))
	if err == nil && isJSON {
		data, err = withoutImageData(data, in)
	}
	if len(data) > maxSidecarBytes {
		return nil, tooLarge(size, maxSidecarBytes)
	}
	return data, err
}

func withoutImageData(head []byte, tail io.Reader) ([]byte, error) {
	found := imageData.FindIndex(head)
	if found == nil {
		return head, nil
	}
	kept := slices.Clone(head[:found[1]])
	rest := bufio.NewReader(io.MultiReader(strings.NewReader(string(head[found[1]:])), tail))
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = rest.ReadSlice('"')
	}
	if errors.Is(err, io.EOF) { // the reader of JSON reports that it is cut short
		return kept, nil
	}
	end, failed := io.ReadAll(io.LimitReader(rest, maxSidecarBytes))
	return slices.Concat(kept, []byte(`"`), end), cmp.Or(err, failed)
}

func readSidecarFile(name, location string) ([]byte, error) {
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readSidecar(name, info.Size(), file)
}

// A fileReader returns the bytes of a sidecar, by its path in a source or an archive.
type fileReader func(path string) ([]byte, error)

// annotate adds to the row of a picture's sidecars its annotations, and names their classes.
// The container is the archive that the picture is in, or else the picture itself.
func (r *Reader) annotate(row Row, container, picture *File, read fileReader) (_ Row, warning string) {
	if picture.Extra == nil {
		return row, ""
	}
	for _, name := range picture.Annotations {
		data, err := read(name)
		var one Row
		if err == nil {
			one, err = parseAnnotation(name, data, &r.Options)
		}
		if err != nil {
			warning = notFullyRead(name, err)
		}
		tags := slices.Concat(row.Meta.Tags, one.Meta.Tags)
		row = row.over(one)
		row.setTags(tags)
	}
	if len(picture.ClassFiles) == 0 || !slices.ContainsFunc(row.Meta.Fields, isClassNumber) {
		return row, warning
	}
	classes := r.classesOf(container, picture.ClassFiles, read)
	row.nameClasses(classes.names)
	return row, cmp.Or(warning, classes.warning)
}

func notFullyRead(name string, err error) string {
	return fmt.Sprintf("%s was not fully read: %v", path.Base(name), err)
}
