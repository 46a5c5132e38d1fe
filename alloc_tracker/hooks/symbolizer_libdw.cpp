// Turns an address in a module's file into functions, files and lines.
//
// libdw's own look-ups search from the start each time, and miss code from compilers that write no
// address table. So each module's symbols and units, and each unit's functions, are indexed once.
// libdw is opened on first use and with RTLD_LOCAL, which keeps it and its compression libraries
// out of the program's symbols.
#include <cxxabi.h>
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "stacks.h"

namespace stillframe::hooks {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define FROM_LIBDW(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(dlsym(library, #name))
// NOLINTEND(bugprone-macro-parentheses)

struct Libdw {
  void* library;
  FROM_LIBDW(dwfl_begin);
  FROM_LIBDW(dwfl_report_elf);
  FROM_LIBDW(dwfl_report_end);
  FROM_LIBDW(dwfl_build_id_find_debuginfo);
  FROM_LIBDW(dwfl_module_getsymtab);
  FROM_LIBDW(dwfl_module_getsym_info);
  FROM_LIBDW(dwfl_module_nextcu);
  FROM_LIBDW(dwarf_ranges);
  FROM_LIBDW(dwarf_haspc);
  FROM_LIBDW(dwarf_child);
  FROM_LIBDW(dwarf_siblingof);
  FROM_LIBDW(dwarf_tag);
  FROM_LIBDW(dwarf_diename);
  FROM_LIBDW(dwarf_attr);
  FROM_LIBDW(dwarf_attr_integrate);
  FROM_LIBDW(dwarf_formstring);
  FROM_LIBDW(dwarf_formudata);
  FROM_LIBDW(dwarf_formref_die);
  FROM_LIBDW(dwarf_getsrc_die);
  FROM_LIBDW(dwarf_linesrc);
  FROM_LIBDW(dwarf_lineno);
  FROM_LIBDW(dwarf_getsrcfiles);
  FROM_LIBDW(dwarf_filesrc);
};

constinit const Libdw* dw = nullptr;

// Looks on this machine only. libdw's standard search would wait for a debuginfod server.
int FindDebugFile(Dwfl_Module* module, void** user, const char* name, Dwarf_Addr base,
                  const char* path, const char* link, GElf_Word crc, char** found) {
  // libc is in every stack, and its debug file takes longer to unpack than all else takes together.
  // Its exported names say enough.
  if (path != nullptr && std::string_view(path).ends_with("/libc.so.6")) return -1;
  int file = dw->dwfl_build_id_find_debuginfo(module, user, name, base, path, link, crc, found);
  if (file >= 0 || path == nullptr || link == nullptr) return file;
  const std::string folder(path, std::string_view(path).rfind('/') + 1);
  for (const std::string& place : {folder + ".debug/", "/usr/lib/debug" + folder, folder}) {
    if (file < 0) file = open((place + link).c_str(), O_RDONLY | O_CLOEXEC);
  }
  return file;
}

std::string Demangle(const char* name) {
  const std::string plain(name, std::strcspn(name, "@"));  // without a symbol version
  char* text = plain.starts_with("_Z")
                   ? abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr)
                   : nullptr;
  std::string result = text != nullptr ? text : plain;
  std::free(text);
  return result.substr(0, result.find(" [clone "));
}

/// Finds which of a set of address ranges holds an address.
template <class T>
class RangeIndex {
 public:
  void Add(Dwarf_Addr begin, Dwarf_Addr end, const T& value) {
    // Code that the linker discarded is left at address 0.
    if (begin != 0 && begin < end) ranges_.try_emplace(begin, end, value);
  }
  void Add(Dwarf_Die& die, const T& value) {
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dw->dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
      Add(begin, end, value);
    }
  }
  T* Find(Dwarf_Addr address) {
    auto range = ranges_.upper_bound(address);
    if (range == ranges_.begin() || address >= (--range)->second.first) return nullptr;
    return &range->second.second;
  }

 private:
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, T>> ranges_;
};

template <class Visit>
void ForEachChild(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  if (dw->dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dw->dwarf_siblingof(&child, &child) == 0);
}

const char* LinkageName(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  return dw->dwarf_formstring(dw->dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
}

Dwarf_Word Number(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dw->dwarf_formudata(dw->dwarf_attr(&die, name, &attribute), &value);
  return value;
}

/// One source file's share of a module.
class Unit {
 public:
  explicit Unit(const Dwarf_Die& die) : die_(die) { Index(die_, ""); }

  /// `symbol` names the outermost function, if it isn't empty.
  void Emit(Dwarf_Addr address, const std::string& symbol, detail::EmitFunction emit, void* user) {
    const char* file = nullptr;
    int line = 0;
    if (Dwarf_Line* row = dw->dwarf_getsrc_die(&die_, address)) {
      file = dw->dwarf_linesrc(row, nullptr, nullptr);
      dw->dwarf_lineno(row, &line);
    }
    std::vector<Dwarf_Die> inlined;
    Dwarf_Die* function = functions_.Find(address);
    if (function != nullptr) FindInlined(*function, address, inlined);
    for (auto call = inlined.rbegin(); call != inlined.rend(); ++call) {
      emit(user, NameOf(*call).c_str(), file != nullptr ? file : "", line);
      Dwarf_Files* files = nullptr;
      dw->dwarf_getsrcfiles(&die_, &files, nullptr);
      file = dw->dwarf_filesrc(files, Number(*call, DW_AT_call_file), nullptr, nullptr);
      line = static_cast<int>(Number(*call, DW_AT_call_line));
    }
    const std::string name = symbol.empty() && function != nullptr ? NameOf(*function) : symbol;
    emit(user, name.c_str(), file != nullptr ? file : "", line);
  }

 private:
  void Index(Dwarf_Die& parent, const std::string& scope) {
    ForEachChild(parent, [&](Dwarf_Die& die) {
      const int tag = dw->dwarf_tag(&die);
      if (tag == DW_TAG_lexical_block) return Index(die, scope);
      const bool is_type =
          tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
      if (!is_type && tag != DW_TAG_namespace && tag != DW_TAG_subprogram) return;
      const char* name = dw->dwarf_diename(&die);
      if (name == nullptr) name = is_type ? "{unnamed}" : "(anonymous namespace)";
      if (tag == DW_TAG_subprogram) {
        functions_.Add(die, die);
        if (!scope.empty() && LinkageName(die) == nullptr) scopes_.emplace(die.addr, scope);
      }
      Index(die, scope + name + "::");
    });
  }

  static void FindInlined(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
    ForEachChild(parent, [&](Dwarf_Die& die) {
      const int tag = dw->dwarf_tag(&die);
      if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) return;
      if (dw->dwarf_haspc(&die, address) != 1) return;
      if (tag == DW_TAG_inlined_subroutine) calls.push_back(die);
      FindInlined(die, address, calls);
    });
  }

  std::string NameOf(Dwarf_Die die) {
    if (const char* mangled = LinkageName(die)) return Demangle(mangled);
    // A function that is local to its file has only a bare name. Its declaration has the scope.
    for (const unsigned link : {DW_AT_abstract_origin, DW_AT_specification}) {
      Dwarf_Attribute attribute;
      if (dw->dwarf_attr(&die, link, &attribute) != nullptr)
        dw->dwarf_formref_die(&attribute, &die);
    }
    const char* name = dw->dwarf_diename(&die);
    if (name == nullptr) return "";
    const auto scope = scopes_.find(die.addr);
    return scope != scopes_.end() ? scope->second + name : name;
  }

  Dwarf_Die die_;
  RangeIndex<Dwarf_Die> functions_;
  std::map<const void*, std::string> scopes_;
};

class Module {
 public:
  explicit Module(const char* path) {
    static constexpr Dwfl_Callbacks kCallbacks = {nullptr, FindDebugFile, nullptr, nullptr};
    session_ = dw->dwfl_begin(&kCallbacks);
    if (session_ == nullptr) return;
    Dwfl_Module* module = dw->dwfl_report_elf(session_, path, path, -1, 0, true);
    dw->dwfl_report_end(session_, nullptr, nullptr);
    if (module == nullptr) return;

    const int count = dw->dwfl_module_getsymtab(module);
    // Backwards, so that of several names for one address a global one is kept.
    for (int i = count - 1; i > 0; --i) {
      GElf_Sym symbol;
      GElf_Addr address = 0;
      const char* name =
          dw->dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
      if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
        symbols_.Add(address, address + symbol.st_size, name);
      }
    }
    for (Dwarf_Die* die = nullptr;
         (die = dw->dwfl_module_nextcu(module, die, &bias_)) != nullptr;) {
      unit_ranges_.Add(*die, *die);
    }
  }

  void Emit(Dwarf_Addr address, detail::EmitFunction emit, void* user) {
    const char* const* mangled = symbols_.Find(address);
    const std::string symbol = mangled != nullptr ? Demangle(*mangled) : "";
    if (const Dwarf_Die* die = unit_ranges_.Find(address - bias_)) {
      units_.try_emplace(die->addr, *die).first->second.Emit(address - bias_, symbol, emit, user);
    } else if (!symbol.empty()) {
      emit(user, symbol.c_str(), "", 0);
    }
  }

 private:
  Dwfl* session_ = nullptr;
  Dwarf_Addr bias_ = 0;
  RangeIndex<const char*> symbols_;
  RangeIndex<Dwarf_Die> unit_ranges_;
  std::map<const void*, Unit> units_;
};

const Libdw* LoadLibdw() {
  if (void* library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL)) return new Libdw{library};
  std::fprintf(stderr, "stillframe: call sites will have no names: %s\n", dlerror());
  return nullptr;
}

}  // namespace

void Symbolize(const char* path, std::uint64_t offset, detail::EmitFunction emit, void* user) {
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  static const bool loaded = (dw = LoadLibdw()) != nullptr;
  if (!loaded) return;
  // Never destroyed: a report may be written from a static destructor.
  static auto* const modules = new std::map<std::string, Module>;
  modules->try_emplace(path, path).first->second.Emit(offset, emit, user);
}

}  // namespace stillframe::hooks
