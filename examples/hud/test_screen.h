// An ImGui context without a display, for the overlay's tests.
#pragma once

#include <imgui.h>
#include <imgui_internal.h>
#include <stillframe/alloc_tracker/imgui.h>

#include <string>

class TestScreen {
 public:
  TestScreen() {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().DisplaySize = {1600, 900};
    ImGui::GetIO().Fonts->Build();
  }
  ~TestScreen() { ImGui::DestroyContext(); }

  /// The text that the panel shows in a window of that width, kept out of the tracker's counts.
  std::string Read(const stillframe::FrameTracker& frames, float width = 1200) {
    const stillframe::IgnoreAllocScope ignore;
    ImGui::NewFrame();
    ImGui::SetNextWindowSize({width, 800});
    ImGui::Begin("Test");
    ImGui::LogToBuffer();
    stillframe::DrawAllocPanel(frames);
    std::string text = ImGui::GetCurrentContext()->LogBuffer.c_str();
    ImGui::LogFinish();
    vertices = ImGui::GetWindowDrawList()->VtxBuffer;
    ImGui::End();
    ImGui::Render();
    return text;
  }

  ImVector<ImDrawVert> vertices;  ///< Of the last Read.
};
