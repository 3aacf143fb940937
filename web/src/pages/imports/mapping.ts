import type { Schemas } from '@/api/client'

export const plainFields = ['phone', 'name', 'tags', 'consent_source', 'consent_at'] as const
/** Those that hold a yes or a no about marketing. */
export const answerFields = ['opt_out', 'agrees'] as const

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
