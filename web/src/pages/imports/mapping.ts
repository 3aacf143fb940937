import type { Schemas } from '@/api/client'

export const plainFields = ['phone', 'name', 'tags', 'consent_source', 'consent_at'] as const
/** The import names these itself, as no customer shows them. The last two hold a yes or a no about marketing. */
export const importFields = ['country_code', 'opt_out', 'agrees'] as const

export function isBuiltIn(field?: string): boolean {
  return [...plainFields, ...importFields].some((name) => name === field?.trim().toLowerCase())
}

type Type = Schemas['Attribute']['type']

/** What a person has chosen for a column. An empty field leaves it out. */
export interface Choice {
  field?: string
  type?: Type
}

/** The options that ask for those choices. The server settles every other column itself. */
export function mappingOptions(choices: Map<string, Choice>): { map: string[]; type: string[]; ignore: string[] } {
  const chosen = [...choices]
  return {
    map: chosen.flatMap(([header, { field }]) => (field ? `${field}:${header}` : [])),
    type: chosen.flatMap(([header, { type }]) => (type ? `${type}:${header}` : [])),
    ignore: chosen.flatMap(([header, { field }]) => (field === '' ? header : [])),
  }
}
