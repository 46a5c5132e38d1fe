// Stands in for SDL and GLFW. As there, one swap calls another, and the driver's is found by dlsym.
#include <dlfcn.h>

extern "C" {

void SDL_GL_SwapWindow(char* window) {
  using Swap = int (*)(void*, void*);
  static const auto swap =
      reinterpret_cast<Swap>(dlsym(dlopen(DRIVER, RTLD_NOW), "eglSwapBuffers"));
  swap(window, window);
}

void SDL_RenderPresent(char* renderer) { SDL_GL_SwapWindow(renderer); }
int SDL_UpdateWindowSurface(char* /*window*/) { return 0; }
void glfwSwapBuffers(char* /*window*/) {}
void glXSwapBuffers(char* /*display*/, unsigned long /*drawable*/) {}
}
