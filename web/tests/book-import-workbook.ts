import { crc32 } from 'node:zlib'

export interface Sheet {
  name: string
  rows: (string | number)[][]
  /** A line that is hidden, counted from 1. */
  hidden?: number
}

/** Little-endian numbers, each given as its size in bytes and its value. */
function fields(...pairs: [number, number][]): Buffer {
  return Buffer.concat(
    pairs.map(([size, value]) => {
      const field = Buffer.alloc(size)
      field.writeUIntLE(value, 0, size)
      return field
    }),
  )
}

/** An archive whose files are stored as they are. */
function zip(files: Record<string, string>): Buffer {
  let [body, directory] = [Buffer.alloc(0), Buffer.alloc(0)]
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)]
    const sizes = fields([4, crc32(data)], [4, data.length], [4, data.length], [2, name.length], [2, 0])
    const header = Buffer.concat([fields([2, 20]), Buffer.alloc(8), sizes])
    const place = Buffer.concat([Buffer.alloc(10), fields([4, body.length])])
    directory = Buffer.concat([directory, fields([4, 0x02014b50], [2, 20]), header, place, name])
    body = Buffer.concat([body, fields([4, 0x04034b50]), header, name, data])
  }
  const count = Object.keys(files).length
  const end = fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, directory.length], [4, body.length], [2, 0])
  return Buffer.concat([body, directory, end])
}

function worksheet({ rows, hidden }: Sheet): string {
  const cell = (value: string | number) =>
    typeof value === 'number' ? `<c s="1"><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`
  const lines = rows.map(
    (row, at) => `<row r="${at + 1}" hidden="${at + 1 === hidden}">${row.map(cell).join('')}</row>`,
  )
  return `<worksheet><sheetData>${lines.join('')}</sheetData></worksheet>`
}

/** An .xlsx file whose numbers all have one format. */
export function workbook(sheets: Sheet[], format: string): Buffer {
  const office = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships'
  const link = (id: string, type: string, target: string) =>
    `<Relationship Id="${id}" Type="${office}/${type}" Target="${target}"/>`
  const links = sheets.map((_, at) => link(`s${at}`, 'worksheet', `sheet${at}.xml`)).join('')
  const names = sheets.map(({ name }, at) => `<sheet name="${name}" r:id="s${at}"/>`).join('')
  return zip({
    '_rels/.rels': `<Relationships>${link('w', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook xmlns:r="${office}"><sheets>${names}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${links}${link('f', 'styles', 'styles.xml')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="${format}"/></numFmts>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(sheets.map((sheet, at) => [`xl/sheet${at}.xml`, worksheet(sheet)])),
  })
}
