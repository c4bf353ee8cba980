/* Marks what the shared libraries export. Everything else in them is hidden. C and C++ can both include this. */
#pragma once

#ifndef _WIN32
#define ORIBI_EXPORT __attribute__((visibility("default")))
#define ORIBI_IMPORT ORIBI_EXPORT
#elif defined(ORIBI_STATIC)
#define ORIBI_EXPORT
#define ORIBI_IMPORT
#elif defined(ORIBI_KERAS_BUILDING) /* Its objects link to the DLL and to the static library alike. */
#define ORIBI_EXPORT __declspec(dllexport)
#define ORIBI_IMPORT
#else
#define ORIBI_EXPORT __declspec(dllexport)
#define ORIBI_IMPORT __declspec(dllimport)
#endif

#ifdef ORIBI_BUILDING
#define ORIBI_API ORIBI_EXPORT
#else
#define ORIBI_API ORIBI_IMPORT
#endif

#ifdef ORIBI_KERAS_BUILDING
#define ORIBI_KERAS_API ORIBI_EXPORT
#else
#define ORIBI_KERAS_API ORIBI_IMPORT
#endif
