// aem's runtime for C#, as Unity and Godot have it. On iOS, the library's name is "__Internal".

using System;
using System.Runtime.InteropServices;
using System.Text;

public sealed class AemStory : IDisposable
{
    const string Library = "aem_runtime";
    [DllImport(Library)] static extern IntPtr aem_open(byte[] file, UIntPtr length, byte[] manager);
    [DllImport(Library)] static extern IntPtr aem_error(IntPtr story);
    [DllImport(Library)] static extern IntPtr aem_request(IntPtr story, byte[] request);
    [DllImport(Library)] static extern void aem_close(IntPtr story);

    IntPtr story;

    public AemStory(byte[] file, string manager = null)
    {
        story = aem_open(file, (UIntPtr)file.Length, manager == null ? null : Utf8(manager));
        string error = Marshal.PtrToStringUTF8(aem_error(story));
        if (error == null) return;
        Dispose();
        throw new ArgumentException(error);
    }

    public string Request(string json) => Marshal.PtrToStringUTF8(aem_request(story, Utf8(json)));

    public void Dispose()
    {
        aem_close(story);
        story = IntPtr.Zero;
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");
}
