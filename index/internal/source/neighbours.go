package source

import "os"

// sidecarsBeside returns the sidecars of a file that was named by itself. Its
// folder is listed once, however many of its files are named.
func (s *Scanner) sidecarsBeside(src Source, name string) (sidecars []entry) {
	names, listed := s.sidecars[src.Root]
	if !listed {
		names = map[string]string{}
		neighbours, _ := os.ReadDir(src.Root) // a file can be read without its folder
		for _, n := range neighbours {
			if isSidecar(n.Name()) {
				names[plainName(n.Name())] = n.Name()
			}
		}
		s.sidecars[src.Root] = names
	}
	for _, wanted := range sidecarNames(name, nil) {
		spelling, found := names[wanted]
		if !found || s.Exclusions.Reaches(src, spelling) {
			continue
		}
		if info, err := os.Stat(src.Locate(spelling)); err == nil && info.Mode().IsRegular() {
			sidecars = append(sidecars, entryOf(spelling, info))
		}
	}
	return sidecars
}
