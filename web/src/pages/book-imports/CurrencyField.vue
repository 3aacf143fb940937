<script setup lang="ts">
import { computed } from 'vue'
import FormField from '@/components/FormField.vue'
import { language, t } from '@/i18n'

defineProps<{ taken?: string }>()
const currency = defineModel<string>()

const codes = new Set(['CNY', 'USD', 'EUR', 'HKD', 'JPY', 'GBP', ...Intl.supportedValuesOf('currency')])
const options = computed(() => {
  const names = new Intl.DisplayNames(language.value, { type: 'currency' })
  return [...codes].map((value) => ({ value, label: `${value} ${names.of(value) ?? ''}` }))
})
</script>

<template>
  <FormField name="currency" :label="t('bookImports.currency')">
    <el-select v-model="currency" filterable clearable :placeholder="taken ?? t('bookImports.chooseOne')">
      <el-option v-for="{ value, label } in options" :key="value" :value="value" :label="label" />
    </el-select>
  </FormField>
</template>
