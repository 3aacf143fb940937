<script setup lang="ts">
import { reactive, ref } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ComboBox from '@/components/ComboBox.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { edited } from '@/composables/edits'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import { addressKinds, roleName, roles } from './books'
import StaffSelect from './StaffSelect.vue'

const props = defineProps<{ person?: Schemas['StaffMember'] }>()
const { name = '', role = 'sales', supervisor_code = '' } = props.person ?? {}
const before = { name, role, supervisor_code }
const form = reactive({ ...before })
const code = ref(props.person?.code ?? '')
const stored = { ...props.person?.addresses }
if (stored.phone) stored.phone = localPhone(stored.phone)
const addresses = reactive({ ...stored })

function save(): Promise<unknown> {
  const changed = edited(addresses, stored) as typeof addresses
  return props.person
    ? api.PATCH('/staff/{id}', { ...byId(props.person.id), body: { ...edited(form, before), addresses: changed } })
    : api.POST('/staff', { body: { ...form, code: code.value, addresses } })
}
</script>

<template>
  <FormDialog :title="person ? t('edit') : t('staff.new')" :submit="save">
    <div class="halves">
      <FormField name="code" :label="t('staff.code')">
        <el-input v-model="code" :disabled="Boolean(person)" />
      </FormField>
      <FormField name="name" :label="t('staff.name')"><el-input v-model="form.name" /></FormField>
      <FormField name="role" :label="t('staff.role')">
        <ComboBox
          v-model="form.role"
          :choices="roles.map((value) => ({ value, label: roleName(value) }))"
          :placeholder="t('optional')"
          value-on-clear=""
          create
          clearable
        />
      </FormField>
      <FormField name="supervisor_code" :label="t('staff.supervisor')">
        <StaffSelect v-model="form.supervisor_code" :except="code" create />
      </FormField>
      <FormField v-for="kind in addressKinds" :key="kind" :name="`addresses.${kind}`" :label="t(`staff.kinds.${kind}`)">
        <el-input v-model="addresses[kind]" :placeholder="t('optional')" />
      </FormField>
    </div>
  </FormDialog>
</template>
