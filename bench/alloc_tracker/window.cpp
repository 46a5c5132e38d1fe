// Stands in for a windowing library, so that a frame costs nothing but its allocations.
extern "C" void glfwSwapBuffers(void* /*window*/) {}
