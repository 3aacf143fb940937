import type { Schemas } from '@/api/client'

export type RuleNode = Schemas['RuleNode']
export type Operator = NonNullable<RuleNode['operator']>

export interface RuleField {
  name: string
  label: string
  type: Schemas['Attribute']['type'] | 'tags'
}

const presence: Operator[] = ['present', 'missing']
const ordered: Operator[] = ['ge', 'gt', 'le', 'lt', 'between', 'eq', 'ne', 'in', 'not_in']

const countingDays: Operator[] = ['within_days', 'next_days', 'over_days', 'anniversary_in', 'anniversary_within']

/** Whether an operator's value is a number of days. One that takes in the future is shown, but never offered. */
export function inDays(operator?: Operator): boolean {
  return operator === 'within_days_or_later' || countingDays.some((one) => one === operator)
}

/** The operators that suit each type of field, the likeliest first. */
export const operatorsOf: Record<RuleField['type'], Operator[]> = {
  text: ['eq', 'ne', 'in', 'not_in', 'contains', 'not_contains', 'starts_with', 'ends_with', ...presence],
  number: [...ordered, ...presence],
  date: [...countingDays, ...ordered, ...presence],
  tags: ['has_tag', 'lacks_tag', ...presence],
}

/** The blank values that an operator starts with. */
export function blanksFor(operator: Operator): string[] {
  if ([...presence, 'in', 'not_in'].includes(operator)) return []
  return operator === 'between' ? ['', ''] : ['']
}

export function conditionOn({ name, type }: RuleField): RuleNode {
  const [operator = 'eq'] = operatorsOf[type]
  return { kind: 'condition', field: name, operator, values: blanksFor(operator) }
}

/** Whether every box has been filled in, so that it is worth asking the server. */
export function isFilled({ kind, operator, values = [], children = [], text }: RuleNode): boolean {
  if (kind === 'group') return children.every(isFilled)
  if (kind === 'text') return Boolean(text)
  return values.every(Boolean) && (values.length > 0 || presence.some((one) => one === operator))
}
