import { joined } from '@/format'
import { t, type Key } from '@/i18n'
import { catalogue } from '@/locales'
import { scopeWords } from './keys'

export const unconfirmed = 'outcome=unconfirmed'

function valueWords(name: string, value: string): string {
  if (value === 'true' || value === 'false') return t(value === 'true' ? 'audit.on' : 'audit.off')
  if (name === 'role' && Object.hasOwn(catalogue.role, value)) return t(`role.${value}` as Key)
  if (name === 'scopes') return scopeWords(value.slice(1, -1).split(' '))
  if (name === 'format') return value.toUpperCase()
  if (name === 'normal' || name === 'promotion' || name === 'copy_of') return ''
  if (name === 'state' && Object.hasOwn(catalogue.state, value)) return t(`state.${value}` as Key)
  const known = Object.hasOwn(catalogue.audit.value, value) && name !== 'tag' && name !== 'role'
  return known ? t(`audit.value.${value}` as Key) : value
}

/** Words an entry's details, which the API gives by the names of its fields. One that has no words is left out. */
export function detailWords(details: string[]): string {
  const words = details.flatMap((detail) => {
    const [name = '', ...rest] = detail.split('=')
    if (!Object.hasOwn(catalogue.audit.field, name)) return []
    const field = t(`audit.field.${name}` as Key)
    const value = valueWords(name, rest.join('='))
    return value ? t('audit.given', { field, value }) : field
  })
  return joined([...new Set(words)])
}
