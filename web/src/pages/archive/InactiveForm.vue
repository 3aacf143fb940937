<script setup lang="ts">
import { ref, watch } from 'vue'
import { api } from '@/api/client'
import FormField from '@/components/FormField.vue'
import NumberBox from '@/components/NumberBox.vue'
import ServerForm from '@/components/ServerForm.vue'
import { agreed, notify } from '@/composables/actions'
import { t } from '@/i18n'
import { can } from '@/session'

const props = defineProps<{ days: number }>()
const emit = defineEmits<{ saved: [] }>()
const on = ref(props.days > 0)
const typed = ref(props.days || 730)
watch(
  () => props.days,
  (days) => {
    on.value = days > 0
    typed.value = days || typed.value
  },
)

async function save(): Promise<false | undefined> {
  const days = on.value ? typed.value : 0
  const sooner = days > 0 && (props.days === 0 || days < props.days)
  if (sooner && !(await agreed(t('archive.soonerAsk', { n: days }), t('keepLess')))) return false
  if (days !== props.days) await api.PATCH('/archive/settings', { body: { inactive_customer_days: days } })
  notify(t('saved'))
}
</script>

<template>
  <ServerForm :submit="save" :disabled="!can('settings:write')" @done="emit('saved')">
    <FormField name="on" :hint="t('archive.inactiveHint')">
      <el-checkbox v-model="on">{{ t('archive.inactiveOn') }}</el-checkbox>
    </FormField>
    <FormField v-if="on" name="inactive_customer_days" :label="t('archive.inactiveDays')">
      <div style="width: 140px"><NumberBox v-model="typed" /></div>
    </FormField>
    <template v-if="can('settings:write')" #actions="{ busy }">
      <el-button type="primary" native-type="submit" :loading="busy">{{ t('save') }}</el-button>
    </template>
  </ServerForm>
</template>
