<script setup lang="ts">
import { answerLabel, valuesOf, type Answers } from './answers'
import type { Kind } from './kinds'
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import FoldedFields from '@/components/FoldedFields.vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import EncodingField from '@/pages/imports/EncodingField.vue'
import HiddenRowsField from '@/pages/imports/HiddenRowsField.vue'
import NotationFields from '@/pages/imports/NotationFields.vue'
import CurrencyField from './CurrencyField.vue'

const props = defineProps<{ kind: Kind; filename: string; tried?: Schemas['Import'] }>()
const answers = defineModel<Answers>({ required: true })

const taken = computed(() => props.tried?.remembered?.options ?? {})
// Most files raise neither question, so each shows only once it has an answer that might need changing.
const answered = computed(() =>
  (['blank_balance', 'unit'] as const).filter((option) => answers.value[option] ?? taken.value[option]),
)
</script>

<template>
  <FormField v-if="kind === 'receivables'" name="lines">
    <el-checkbox
      :model-value="(answers.lines ?? taken.lines) === 'sum'"
      @change="answers.lines = $event ? 'sum' : 'reject'"
    >
      {{ t('bookImports.sum') }}
    </el-checkbox>
  </FormField>
  <FoldedFields :title="t('bookImports.reading')" :names="['sheet', 'encoding']">
    <div class="options">
      <FormField v-if="/\.xlsx?$/i.test(filename) || tried?.sheet" name="sheet" :label="t('imports.sheet')">
        <el-input v-model="answers.sheet" :placeholder="tried?.sheet ?? t('imports.automatic')" />
      </FormField>
      <EncodingField v-if="!/\.xlsx$/i.test(filename)" v-model="answers.encoding" :used="tried?.encoding" />
      <NotationFields
        v-if="kind === 'receivables'"
        v-model:date-order="answers.date_order"
        v-model:decimal-mark="answers.decimal_mark"
      />
      <CurrencyField
        v-if="kind === 'receivables'"
        v-model="answers.currency"
        :taken="taken.currency ?? t('imports.automatic')"
      />
      <HiddenRowsField v-if="answers.hidden_rows" v-model="answers.hidden_rows" />
      <FormField v-for="option in answered" :key="option" :name="option" :label="t(`bookImports.${option}`)">
        <el-select :model-value="answers[option] ?? taken[option]" @change="answers[option] = $event">
          <el-option
            v-for="value in valuesOf[option]"
            :key="value"
            :value="value"
            :label="answerLabel(option, value)"
          />
        </el-select>
      </FormField>
    </div>
  </FoldedFields>
</template>

<style scoped>
.options {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(220px, 1fr));
  column-gap: 12px;
}
</style>
