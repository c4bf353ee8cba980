/* app MODEL INPUT.npy: a user's program in C. It prints the scores of the first picture. */
#include <oribi/oribi.h>
#include <stdio.h>

static int is_failure(oribi_status status) {
  if (status != ORIBI_OK) fprintf(stderr, "%s\n", oribi_last_error());
  return status != ORIBI_OK;
}

int main(int argc, char** argv) {
  oribi_model* model = NULL;
  static uint8_t pixels[9 * 8 * 2];
  float scores[3] = {0};
  const oribi_array input = {pixels, ORIBI_UINT8, 4, {1, 9, 8, 2}};
  const oribi_array output = {scores, ORIBI_FLOAT32, 2, {1, 3}};
  if (argc != 3 || oribi_model_load("no such file", &model) != ORIBI_ERROR) return 2;

  /* The values of a .npy file of version 1 follow its first line. */
  FILE* file = fopen(argv[2], "rb");
  if (file == NULL || fseek(file, 10, SEEK_SET) != 0) return 2;
  for (int letter = 0; letter != '\n' && letter != EOF;) letter = fgetc(file);
  if (fread(pixels, sizeof(pixels), 1, file) != 1 || fclose(file) != 0) return 2;

  if (is_failure(oribi_model_load(argv[1], &model))) return 1;
  if (is_failure(oribi_model_predict_into(model, &input, 1, &output, 1))) return 1;
  printf("%f %f %f\n", scores[0], scores[1], scores[2]);
  oribi_model_free(model);
  return 0;
}
