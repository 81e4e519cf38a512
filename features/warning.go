package features

// PartlyRead is the Warning of a picture whose pixels are not all there.
const PartlyRead = "the file is cut short or damaged; this is the part that could be read"
