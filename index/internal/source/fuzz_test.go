package source

import "testing"

func FuzzTextFiles(f *testing.F) {
	for _, seed := range []string{
		"title\npath;tags;date;vector\na.jpg;\"x,y\";1/2/1921;[1 2]",
		`{"images":[{"id":1,"file_name":"a"}],"annotations":[{"image_id":1}]}`, `[{"path":"a","b":{"c":[1]}}]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range sidecarRank {
			_, _ = parseSidecar("a"+name, []byte(text))
		}
		sidecarNames(text, nil)
		for _, isJSON := range []bool{false, true} {
			table, err := parseText(text, isJSON, &Options{})
			if err != nil || table.parseVectors() != nil {
				continue
			}
			table.order, _ = table.dateOrder(&Options{})
			for _, r := range table.rows {
				if row := table.row(r); len(row.Meta.Caption) > maxText {
					t.Fatal("a caption over the limit")
				}
			}
		}
	})
}
