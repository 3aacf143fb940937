<script setup lang="ts">
import type { Kind } from './kinds'
import { api, got } from '@/api/client'
import ComboBox from '@/components/ComboBox.vue'
import FormField from '@/components/FormField.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { bookName } from '@/pages/receivables/books'
import EncodingField from '@/pages/imports/EncodingField.vue'
import NotationFields from '@/pages/imports/NotationFields.vue'

export interface Options {
  book?: string
  mode?: 'upsert' | 'snapshot'
  as_of?: string
  lines?: 'reject' | 'sum'
  sheet?: string
  encoding?: string
  date_order?: 'ymd' | 'dmy' | 'mdy'
  decimal_mark?: 'point' | 'comma'
}

defineProps<{ kind: Kind; fileName: string }>()
const options = defineModel<Options>({ required: true })
const books = useQuery(() => got(api.GET('/receivables/books', { params: { query: { limit: 1000 } } })))
</script>

<template>
  <template v-if="kind === 'receivables'">
    <div class="options">
      <FormField name="book" :label="t('intake.book')">
        <ComboBox
          v-model="options.book"
          :choices="books.data?.items.map(({ name }) => ({ value: name, label: bookName(name) }))"
          :placeholder="t('receivables.defaultBook')"
          create
          clearable
        />
      </FormField>
      <FormField name="mode" :label="t('intake.mode')" :hint="t(`intake.${options.mode ?? 'upsert'}Hint`)">
        <el-select v-model="options.mode">
          <el-option value="upsert" :label="t('intake.upsert')" />
          <el-option value="snapshot" :label="t('intake.snapshot')" />
        </el-select>
      </FormField>
      <FormField name="as_of" :label="t('intake.asOf')" :hint="t('intake.asOfHint')">
        <div class="fill">
          <el-date-picker v-model="options.as_of" value-format="YYYY-MM-DD" :placeholder="t('optional')" />
        </div>
      </FormField>
    </div>
    <FormField name="lines">
      <el-checkbox v-model="options.lines" true-value="sum" false-value="reject">{{ t('intake.sum') }}</el-checkbox>
    </FormField>
  </template>
  <div class="options">
    <FormField v-if="/\.xlsx?$/i.test(fileName)" name="sheet" :label="t('imports.sheet')">
      <el-input v-model="options.sheet" :placeholder="t('imports.automatic')" />
    </FormField>
    <!-- An .xls file is often a web page or plain text. -->
    <EncodingField v-if="!/\.xlsx$/i.test(fileName)" v-model="options.encoding" />
    <NotationFields
      v-if="kind === 'receivables'"
      v-model:date-order="options.date_order"
      v-model:decimal-mark="options.decimal_mark"
    />
  </div>
</template>

<style scoped>
.options {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(220px, 1fr));
  column-gap: 12px;
}
</style>
