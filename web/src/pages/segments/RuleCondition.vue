<script setup lang="ts">
import { computed } from 'vue'
import TagSelect from '@/components/TagSelect.vue'
import { t } from '@/i18n'
import { blanksFor, conditionOn, inDays, operatorsOf, type Operator, type RuleField, type RuleNode } from './rules'

const props = defineProps<{ fields: RuleField[] }>()
const node = defineModel<RuleNode>({ required: true })

const fieldNamed = (name = ''): RuleField | undefined =>
  props.fields.find((one) => one.name.toLowerCase() === name.toLowerCase())
const field = computed(() => fieldNamed(node.value.field))
const type = computed(() => field.value?.type ?? 'text')
const isList = computed(() => node.value.operator === 'in' || node.value.operator === 'not_in')
const operators = computed(() => new Set(operatorsOf[type.value].concat(node.value.operator ?? [])))

function setField(name: string): void {
  const chosen = fieldNamed(name)
  if (chosen) node.value = conditionOn(chosen)
}

/** Keeps what was typed, where it still means the same. */
function setOperator(operator: Operator): void {
  const kept = inDays(operator) === inDays(node.value.operator) ? (node.value.values ?? []) : []
  const values =
    operator === 'in' || operator === 'not_in'
      ? kept.filter(Boolean)
      : blanksFor(operator).map((_, at) => kept[at] ?? '')
  node.value = { ...node.value, operator, values }
}

/** Shows the entries as the server reads them. Only the server can tell 1,000 from a list of numbers. */
function setList(typed: string[] = []): void {
  const separators = type.value === 'number' ? /[，、;；]/ : /[,，、;；\t]/
  const values = typed.flatMap((entry) => entry.split(separators)).map((entry) => entry.trim())
  node.value = { ...node.value, values: values.filter(Boolean) }
}

function setValue(at: number, value = ''): void {
  node.value = { ...node.value, values: node.value.values?.with(at, value) }
}
</script>

<template>
  <div class="row condition">
    <el-select :model-value="field?.name" :aria-label="t('segments.field')" filterable @change="setField">
      <el-option v-for="one in fields" :key="one.name" :value="one.name" :label="one.label" />
    </el-select>
    <el-select :model-value="node.operator" :aria-label="t('segments.operator')" @change="setOperator">
      <el-option v-for="operator in operators" :key="operator" :value="operator" :label="t(`operator.${operator}`)" />
    </el-select>
    <el-input-tag
      v-if="isList"
      :model-value="node.values"
      :placeholder="node.values?.length ? '' : t('segments.listHint')"
      :aria-label="t('segments.value')"
      class="value"
      @update:model-value="setList"
    />
    <template v-for="(value, at) in node.values" v-else :key="at">
      <TagSelect
        v-if="type === 'tags'"
        :model-value="value"
        :aria-label="t('segments.value')"
        create
        class="value"
        @update:model-value="setValue(at, $event)"
      />
      <el-input
        v-else
        :model-value="value"
        :type="type === 'date' && !inDays(node.operator) ? 'date' : 'text'"
        :aria-label="t('segments.value')"
        class="value"
        @update:model-value="setValue(at, $event)"
      >
        <template v-if="inDays(node.operator)" #suffix>{{ t('segments.days') }}</template>
      </el-input>
    </template>
  </div>
</template>

<style scoped>
.condition > * {
  flex: 1 1 110px;
  min-width: 0;
}
.condition > .value {
  flex: 1.6 1 130px;
}
</style>
