<script setup lang="ts">
import { reactive } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { edited } from '@/composables/edits'
import { t } from '@/i18n'
import StaffSelect from './StaffSelect.vue'

const props = defineProps<{ debtor?: Schemas['Debtor'] }>()
const { name = '', owner = '', terms = '', do_not_chase = false } = props.debtor ?? {}
const before = { name, owner, terms, do_not_chase }
const form = reactive({ ...before })

function save(): Promise<unknown> {
  return props.debtor
    ? api.PATCH('/debtors/{id}', { ...byId(props.debtor.id), body: edited(form, before) })
    : api.POST('/debtors', { body: form })
}
</script>

<template>
  <FormDialog :title="debtor ? t('edit') : t('debtors.new')" :submit="save">
    <FormField name="name" :label="t('name')"><el-input v-model="form.name" /></FormField>
    <FormField name="owner" :label="t('receivables.owner')" :hint="t('debtors.ownerHint')">
      <StaffSelect v-model="form.owner" create />
    </FormField>
    <FormField name="terms" :label="t('receivables.terms')" :hint="t('debtors.termsHint')">
      <el-input v-model="form.terms" :placeholder="t('receivables.termsExample')" />
    </FormField>
    <FormField name="do_not_chase">
      <el-checkbox v-model="form.do_not_chase">{{ t('debtors.doNotChase') }}</el-checkbox>
    </FormField>
  </FormDialog>
</template>
