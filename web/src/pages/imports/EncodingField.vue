<script setup lang="ts">
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import { legacyEncodings } from './encodings'

defineProps<{ used?: string }>()
const encoding = defineModel<string>()
const encodings = { 'utf-8': 'utf-8', 'utf-16le': 'utf-16le', ...legacyEncodings }
</script>

<template>
  <FormField name="encoding" :label="t('imports.encoding')">
    <el-select v-model="encoding" :placeholder="used ?? t('imports.unicodeOrUsual')" clearable>
      <el-option v-for="(label, name) in encodings" :key="name" :value="name" :label="label" />
    </el-select>
  </FormField>
</template>
