<script setup lang="ts" generic="Value extends string | string[] | undefined">
export interface Choice {
  value: string
  label?: string
  /** Another text that stands for it when typed. */
  alias?: string
}

// A select that can be typed in. What is typed and left without Enter is taken: as the choice that it names, or with
// create as a new one.
const props = defineProps<{ choices?: Choice[]; create?: boolean }>()
const chosen = defineModel<Value>({ required: true })

let typed = ''

function note(event: Event): void {
  typed = (event.target as HTMLInputElement).value.trim()
}

function forget(): void {
  typed = ''
}

/** Enter chooses by itself, and Escape takes the typing back. */
function leaves({ key, isComposing }: KeyboardEvent): void {
  if (!isComposing && (key === 'Enter' || key === 'Escape')) forget()
}

function take(): void {
  if (!typed) return
  const named = props.choices?.find(({ value, label, alias }) =>
    [value, label, alias].some((text) => text?.toLowerCase() === typed.toLowerCase()),
  )
  const value = named?.value ?? (props.create ? typed : undefined)
  forget()
  if (value === undefined) return
  const taken: unknown = Array.isArray(chosen.value) ? [...new Set([...chosen.value, value])] : value
  chosen.value = taken as Value
}
</script>

<template>
  <el-select
    v-model="chosen"
    :multiple="Array.isArray(chosen)"
    :allow-create="create"
    :reserve-keyword="false"
    filterable
    default-first-option
    @input="note"
    @change="forget"
    @clear="forget"
    @keydown.capture="leaves"
    @blur="take"
    @visible-change="$event || take()"
  >
    <el-option
      v-for="{ value, label } in choices"
      :key="value"
      :value="value"
      :label="label ?? value"
      @click="forget"
    />
    <template v-if="$slots.label" #label="shown"><slot name="label" v-bind="shown" /></template>
  </el-select>
</template>
