<script setup lang="ts">
import { reactive } from 'vue'
import { api, byId, got, ApiError, type Schemas } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import TimePicker from '@/components/TimePicker.vue'
import { t } from '@/i18n'

const props = defineProps<{ customer: Schemas['Customer'] }>()
const consent = reactive<{ status: 'given' | 'refused'; source: string; at?: string }>({ status: 'given', source: '' })

async function save(): Promise<void> {
  const saved = await got(api.PATCH('/customers/{id}', { ...byId(props.customer.id), body: { consent } }))
  if (consent.status === 'given' && saved.consent.status === 'refused' && !saved.consent.opted_out) {
    throw new ApiError({ code: 'consent_outdated', field: 'consent.at', detail: t('consent.staysRefused') })
  }
}
</script>

<template>
  <FormDialog :title="t('consent.record')" :submit="save">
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
