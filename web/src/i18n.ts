import { watch } from 'vue'
import { createI18n } from 'vue-i18n'
import type { catalogue, Entries } from './locales'
import { firstTexts } from './locales/first'

export type Language = 'en' | 'zh-CN'

type Leaves<T> = {
  [K in keyof T & string]: T[K] extends readonly unknown[] ? K : `${K}.${Leaves<T[K]>}`
}[keyof T & string]

/** The path of a text in the catalogue. */
export type Key = Leaves<typeof catalogue>

interface Texts {
  [key: string]: string | Texts
}

function side(entries: Entries, index: 0 | 1): Texts {
  return Object.fromEntries(
    Object.entries(entries).map(([key, entry]) => [key, Array.isArray(entry) ? entry[index] : side(entry, index)]),
  )
}

const preferred = localStorage.getItem('language') ?? navigator.language

export const i18n = createI18n<[Texts], Language, false>({
  legacy: false,
  locale: preferred.startsWith('zh') ? 'zh-CN' : 'en',
  messages: { en: side(firstTexts, 0), 'zh-CN': side(firstTexts, 1) },
  missing: (_, key) => console.warn(`The text ${key} is not loaded.`),
})

let allTexts: Promise<void> | undefined

/** Adds the texts that the dashboard does without. */
export function loadAllTexts(): Promise<void> {
  return (allTexts ??= import('./locales').then(({ catalogue }) => {
    i18n.global.setLocaleMessage('en', side(catalogue, 0))
    i18n.global.setLocaleMessage('zh-CN', side(catalogue, 1))
  }))
}

export const language = i18n.global.locale
watch(language, (chosen) => localStorage.setItem('language', chosen))

/** Translates a text. A number among the values is written with separators, and `n` chooses the plural. */
export function t(key: Key, values: Record<string, string | number> = {}): string {
  const written = Object.entries(values).map(([name, value]) => [name, value.toLocaleString(language.value)] as const)
  return i18n.global.t(key, Object.fromEntries(written), values.n === 1 ? 1 : 2)
}

/** Translates a word from a set that the server may add to, and leaves an unknown one as it is. */
export function term(set: 'reason' | 'action' | 'source' | 'scope' | 'trouble' | 'event', word: string): string {
  const key = `${set}.${word}`
  return i18n.global.te(key) ? i18n.global.t(key) : word
}
