package icc

import (
	"bytes"

	"github.com/espalier/espalier/features/internal/cicp"
)

// HDR returns the space of a profile that stands for PQ or HLG, or else the zero Space.
// The curves of such a profile put white at 10,000 cd/m², so following them gives a dark picture.
func HDR(profile []byte) cicp.Space {
	tags := tagsOf(profile)
	var space cicp.Space
	if tag := tags["cicp"]; len(tag) >= 10 {
		space = cicp.Space{Primaries: int(tag[8]), Transfer: int(tag[9])}
	} else {
		space = namedByLibjxl(tags["desc"])
	}
	if !space.HDR() {
		return cicp.Space{}
	}
	return space
}

// namedByLibjxl reads a description such as "RGB_D65_202_Rel_PeQ", which is all that older libjxl gives.
func namedByLibjxl(description []byte) (space cicp.Space) {
	name := bytes.ReplaceAll(description, []byte{0}, nil) // it is ASCII, in UTF-16
	switch {
	case bytes.Contains(name, []byte("_PeQ")):
		space.Transfer = cicp.TransferPQ
	case bytes.Contains(name, []byte("_HLG")):
		space.Transfer = cicp.TransferHLG
	}
	switch {
	case bytes.Contains(name, []byte("_202_")):
		space.Primaries = cicp.PrimariesBT2020
	case bytes.Contains(name, []byte("_DCI_")):
		space.Primaries = cicp.PrimariesDisplayP3
	}
	return space
}
