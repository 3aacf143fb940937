<script setup lang="ts">
import { ElMessage } from 'element-plus'
import { ref } from 'vue'
import { api, got } from '@/api/client'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import BlockFields from './BlockFields.vue'

const props = defineProps<{ phone?: string }>()
const number = ref(props.phone ?? '')
const form = ref({ scope: 'marketing' as const, reason: '' })

async function block(): Promise<void> {
  const { scope, reason } = form.value
  const entry = await got(api.POST('/blacklist', { body: { phone: number.value, scope, reason } }))
  if (entry.scope !== scope || entry.reason !== reason) ElMessage.info(t('blacklist.kept'))
}
</script>

<template>
  <FormDialog :title="t('blacklist.add')" :submit="block">
    <FormField name="phone" :label="t('phone')">
      <el-input v-if="phone" :model-value="localPhone(phone)" type="tel" disabled />
      <el-input v-else v-model="number" type="tel" />
    </FormField>
    <BlockFields v-model="form" />
  </FormDialog>
</template>
