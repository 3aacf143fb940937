<script setup lang="ts">
import { assign, type Choices } from './answers'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'

const props = defineProps<{ columns: Schemas['ImportColumn'][] }>()
const emit = defineEmits<{ answered: [] }>()
const choices = defineModel<Choices>({ required: true })

const likelyFields = [
  'open_amount',
  'paid',
  'credited',
  'advance',
  'amount',
  'status',
  'type',
  'paid_date',
  'due_date',
  'currency',
  'customer',
] as const
const unclear = computed(() => props.columns.filter(({ question }) => question))

function answer(header: string, field: string): void {
  assign(choices.value, props.columns, header, field)
  if (unclear.value.every((column) => choices.value.has(column.header))) emit('answered')
}
</script>

<template>
  <div v-for="{ header, question } in unclear" :key="header" class="column">
    <h2>{{ t('bookImports.ask.column', { header }) }}</h2>
    <p>{{ question?.detail }}</p>
    <el-select
      :model-value="choices.get(header)"
      :empty-values="[undefined]"
      :placeholder="t('bookImports.chooseOne')"
      :aria-label="t('bookImports.ask.column', { header })"
      @change="answer(header, $event)"
    >
      <el-option v-for="field in likelyFields" :key="field" :value="field" :label="t(`bookImports.holds.${field}`)" />
      <el-option value="" :label="t('bookImports.holds.other')" />
    </el-select>
  </div>
</template>

<style scoped>
.column {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
}
.el-select {
  max-width: 420px;
}
</style>
