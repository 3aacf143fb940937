<script setup lang="ts">
import type { ApiError } from '@/api/client'
import { t } from '@/i18n'

defineProps<{ error: ApiError; retry?: () => void }>()
</script>

<template>
  <el-alert type="error" :title="error.message" :closable="false" show-icon>
    <div v-if="error.traceId || retry" class="row">
      <span v-if="error.traceId">
        {{ t('traceId') }}
        <code>{{ error.traceId }}</code>
      </span>
      <el-button v-if="retry" size="small" @click="retry">{{ t('retry') }}</el-button>
    </div>
  </el-alert>
</template>
