// Linked statically, so nothing can be preloaded into it.
int main() {}
