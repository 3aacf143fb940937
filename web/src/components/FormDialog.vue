<script setup lang="ts">
import { t } from '@/i18n'
import ServerForm from './ServerForm.vue'

// The dialog is open while it is mounted, so each opening starts with fresh state.
defineProps<{ title: string; submit: () => Promise<unknown>; verb?: string; wide?: boolean }>()
const emit = defineEmits<{ close: []; done: [] }>()

function finish(): void {
  emit('done')
  emit('close')
}
</script>

<template>
  <el-dialog
    :model-value="true"
    :title="title"
    :width="wide ? 860 : 520"
    :close-on-click-modal="false"
    append-to-body
    align-center
    @close="emit('close')"
  >
    <ServerForm :submit="submit" @done="finish">
      <slot />
      <template #actions="{ busy }">
        <el-button @click="emit('close')">{{ t('cancel') }}</el-button>
        <el-button type="primary" native-type="submit" :loading="busy">{{ verb ?? t('save') }}</el-button>
      </template>
    </ServerForm>
  </el-dialog>
</template>
