<script setup lang="ts">
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import ConsentRecord from './ConsentRecord.vue'

// Shows the consent record of any number, whether or not it is a customer's.
defineProps<{ phone: string }>()
const emit = defineEmits<{ close: [] }>()
</script>

<template>
  <el-dialog
    :model-value="true"
    :title="`${t('record.title')} ${localPhone(phone)}`"
    :width="860"
    append-to-body
    align-center
    @close="emit('close')"
  >
    <div class="stack"><ConsentRecord :of="{ phone }" /></div>
  </el-dialog>
</template>
