<script setup lang="ts">
import { UploadFilled } from '@element-plus/icons-vue'
import type { UploadFile } from 'element-plus'
import { bytes } from '@/format'
import { t } from '@/i18n'

const file = defineModel<File>()

function pick(picked: UploadFile): void {
  file.value = picked.raw
}
</script>

<template>
  <el-upload
    drag
    :auto-upload="false"
    :show-file-list="false"
    :on-change="pick"
    accept=".csv,.tsv,.txt,.xlsx,.xls"
    class="picker"
  >
    <el-icon :size="36" color="#a9b3bf"><UploadFilled /></el-icon>
    <p v-if="file">
      <strong>{{ file.name }}</strong>
      · {{ bytes(file.size) }}
    </p>
    <p v-else>{{ t('imports.drop') }}</p>
    <p class="muted small">{{ t('imports.formats') }}</p>
  </el-upload>
</template>

<style scoped>
.picker {
  width: 100%;
  line-height: 1.6;
}
</style>
