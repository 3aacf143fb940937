import type { Choice } from './mapping'

/** The options that the user chose for one file in the wizard. */
export interface Reading {
  encoding?: string
  sheet?: string
  date_order?: 'ymd' | 'dmy' | 'mdy'
  decimal_mark?: 'point' | 'comma'
  hidden_rows?: 'skip' | 'include'
  rejects_of?: string
  forget?: boolean
}

interface Sent {
  file: File
  choices: Map<string, Choice>
  reading: Reading
  options: object
}

/** What this tab has sent, by the ID of its import, so that a question far down the file can be answered. */
export const sent = new Map<string, Sent>()
