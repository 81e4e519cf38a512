package source

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/espalier/espalier/features"
)

// usualClassFiles are what Ultralytics, LabelImg, Darknet, CVAT and Roboflow call a list of classes, best first.
var usualClassFiles = []string{
	"data.yaml", "data.yml", "dataset.yaml", "dataset.yml", "classes.txt", "obj.names", "_darknet.labels", "labels.txt",
}

// classFileRank orders the files of a folder that may name YOLO's classes. It is -1 for any other.
func classFileRank(name string) int {
	name = strings.ToLower(path.Base(name))
	if rank := slices.Index(usualClassFiles, name); rank >= 0 {
		return rank
	}
	if isYAML(name) || path.Ext(name) == ".names" {
		return len(usualClassFiles)
	}
	return -1
}

func isClassFile(name string) bool { return classFileRank(name) >= 0 }

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// A classList has the names of classes by their numbers.
type classList struct {
	names   map[string]string
	warning string
}

// classesOf reads a list once for all the pictures that it serves.
func (r *Reader) classesOf(container *File, files []string, read fileReader) classList {
	key := fmt.Sprint(container.Source, files)
	if container.Form != Plain {
		key += container.Path
	}
	if known, found := r.classLists.Load(key); found {
		return known.(classList) //nolint:forcetypeassert // nothing else is stored
	}
	allRead := true
	classes := firstClassList(files, func(name string) (map[string]string, error) {
		data, err := read(name)
		if err != nil {
			allRead = false
			return nil, err
		}
		return parseClasses(name, data, &r.Options)
	})
	if allRead { // each picture must learn of a failure, to be tried again
		r.classLists.Store(key, classes)
	}
	return classes
}

// firstClassList takes the first of some files that names classes. Between two in one
// folder, only a usual name decides.
func firstClassList(files []string, parse func(name string) (map[string]string, error)) (classes classList) {
	chosen := ""
	for _, name := range files {
		if chosen != "" && path.Dir(name) != path.Dir(chosen) {
			break
		}
		names, err := parse(name)
		isUsual := classFileRank(name) < len(usualClassFiles)
		switch {
		case err != nil && isUsual:
			return classList{names, notFullyRead(name, err)}
		case len(names) == 0:
		case isUsual:
			return classList{names: names}
		case chosen == "":
			chosen = name
			classes.names = names
		case !maps.Equal(names, classes.names):
			return classList{warning: fmt.Sprintf("%s and %s name different classes: call the right one data.yaml or obj.names",
				path.Base(chosen), path.Base(name))}
		}
	}
	return classes
}

func parseClasses(name string, data []byte, o *Options) (map[string]string, error) {
	text, undecoded := decodeSidecar(data, o.Encoding)
	if !isYAML(name) {
		return classesByLine(text), undecoded
	}
	var set struct{ Names yaml.Node }
	if err := yaml.Unmarshal([]byte(text), &set); err != nil {
		return nil, err
	}
	names := map[string]string{}
	for i, node := range set.Names.Content {
		if set.Names.Kind == yaml.SequenceNode {
			names[strconv.Itoa(i)] = node.Value
		} else if isValue := i%2 == 1; isValue {
			names[set.Names.Content[i-1].Value] = node.Value
		}
	}
	return names, undecoded
}

var numberedClass = regexp.MustCompile(`^(\d+)[:,\s]\s*(\S.*)$`)

// classesByLine reads one name a line, counting from 0. The lines may give those numbers too.
func classesByLine(text string) map[string]string {
	names := map[string]string{}
	unnumbered := map[string]string{}
	for line := range strings.Lines(text) {
		name := tidy(line)
		if name == "" {
			continue
		}
		if first, _, _ := strings.Cut(name, " "); namesFile(first) { // it lists pictures with their labels
			return nil
		}
		number := strconv.Itoa(len(names))
		names[number] = name
		if parts := numberedClass.FindStringSubmatch(name); parts != nil && parts[1] == number {
			unnumbered[number] = parts[2]
		}
	}
	if len(unnumbered) == len(names) {
		return unnumbered
	}
	return names
}

func isClassNumber(field features.Field) bool { return field.Name == classField }

// nameClasses makes a tag of each class that has a name. The others keep their numbers.
func (r *Row) nameClasses(names map[string]string) {
	tags := slices.Clone(r.Meta.Tags)
	var fields []features.Field
	for _, field := range r.Meta.Fields {
		if name := names[field.Value]; name != "" && isClassNumber(field) {
			tags = append(tags, name)
		} else {
			fields = append(fields, field)
		}
	}
	r.Meta.Fields = fields
	r.setTags(tags)
}
