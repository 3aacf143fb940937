package sheet

import (
	"encoding/xml"
	"net/url"
	"path"
	"strings"
)

// relation leads from one part of a workbook to another.
type relation struct{ id, kind, part string }

// findIndex returns the part that lists the sheets.
func (b *workbook) findIndex() (string, error) {
	links, err := b.relationsOf("")
	if err != nil {
		return "", err
	}
	for _, link := range links {
		if link.kind == "officeDocument" && path.Ext(link.part) != ".bin" { // The parts of an .xlsb file are not XML.
			return link.part, nil
		}
	}
	if usual := "xl/workbook.xml"; b.parts[usual] != nil {
		return usual, nil
	}
	return "", errNotATable.New()
}

// relationsOf returns the relations from a part, or from the whole package if none is named, to the parts that are read.
func (b *workbook) relationsOf(part string) (links []relation, err error) {
	folder, name := path.Split(part)
	list := folder + "_rels/" + name + ".rels"
	if b.parts[list] == nil {
		return nil, nil
	}
	err = b.eachElement(list, func(element xml.StartElement) error {
		// Strict workbooks differ in the beginning of the type.
		kind := path.Base(attribute(element, "Type"))
		switch kind {
		case "officeDocument", "worksheet", "styles", "sharedStrings", "table":
		default:
			return nil
		}
		link := relation{id: attribute(element, "Id"), kind: strings.Clone(kind), part: b.resolve(folder, attribute(element, "Target"))}
		if len(links) == 2*maxSheets || len(link.id)+len(link.part) > maxNameBytes {
			return errWorkbookTooLarge.New()
		}
		links = append(links, link)
		return nil
	})
	return links, err
}

func (b *workbook) resolve(folder, target string) string {
	target = strings.ReplaceAll(target, `\`, "/")
	if !path.IsAbs(target) {
		target = path.Join(folder, target)
	}
	if unescaped, err := url.PathUnescape(target); err == nil && b.parts[partName(target)] == nil {
		target = unescaped
	}
	return partName(target)
}
