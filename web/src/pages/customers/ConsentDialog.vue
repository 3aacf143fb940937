<script setup lang="ts">
import { reactive } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import TimePicker from '@/components/TimePicker.vue'
import { t } from '@/i18n'

defineProps<{ customer: Schemas['Customer'] }>()
const consent = reactive<{ status: 'given' | 'refused'; source: string; at?: string }>({ status: 'given', source: '' })
</script>

<template>
  <FormDialog
    :title="t('consent.record')"
    :submit="() => api.PATCH('/customers/{id}', { ...byId(customer.id), body: { consent } })"
  >
    <FormField
      name="consent.status"
      :label="t('consent.answer')"
      :hint="customer.consent.opted_out ? t('consent.staysBlocked') : undefined"
    >
      <el-radio-group v-model="consent.status">
        <el-radio value="given">{{ t('consent.yes') }}</el-radio>
        <el-radio value="refused">{{ t('consent.no') }}</el-radio>
      </el-radio-group>
    </FormField>
    <FormField name="consent.source" :label="t('consent.how')">
      <el-input v-model="consent.source" :placeholder="t('imports.consentHint')" />
    </FormField>
    <FormField name="consent.at" :label="t('consent.when')" :hint="t('consent.blankIfUnknown')">
      <TimePicker v-model="consent.at" />
    </FormField>
  </FormDialog>
</template>
