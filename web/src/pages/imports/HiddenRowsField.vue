<script setup lang="ts">
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'

const hidden = defineModel<'skip' | 'include'>()
</script>

<template>
  <FormField name="hidden_rows" :label="t('imports.hiddenRows')">
    <el-select v-model="hidden">
      <el-option
        v-for="answer in ['skip', 'include'] as const"
        :key="answer"
        :value="answer"
        :label="t(`imports.${answer}`)"
      />
    </el-select>
  </FormField>
</template>
